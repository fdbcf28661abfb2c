from django.urls import path

from search.sessions import system_form, views

urlpatterns = [
    path("collections/<int:pk>/search", views.start, name="search"),
    path("system-fields", system_form.redraw, name="system-fields"),
    path("sessions", views.sessions, name="sessions"),
    path("sessions/<int:pk>", views.session, name="session"),
    path("sessions/<int:pk>/record", views.record, name="record"),
    path("sessions/<int:pk>/qrels", views.qrels, name="session-qrels"),
    path("sessions/<int:pk>/rounds/<int:number>", views.round, name="round"),
    path("sessions/<int:pk>/rounds/<int:number>/page/<int:page>", views.round, name="round-page"),
    path("sessions/<int:pk>/rounds/<int:number>/document", views.document, name="round-document"),
]
