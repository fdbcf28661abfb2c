from django.urls import path

from search.teaching import compare, correlations, downloads, inverted, session_views
from search.teaching.blackboard.views import blackboard
from search.teaching.classes import lecturers, students

COLLECTION = "collections/<int:pk>"
CLASS = f"{COLLECTION}/classes/<int:link_pk>"
ROUND = "sessions/<int:pk>/rounds/<int:number>"

urlpatterns = [
    path(f"{ROUND}/why", session_views.score, name="why"),
    path(f"{ROUND}/related", session_views.related, name="related"),
    path(f"{ROUND}/compare", session_views.compare, name="compare-round"),
    path("sessions/<int:pk>/flow", session_views.flow, name="flow"),
    path(f"{COLLECTION}/terms", inverted.terms, name="terms"),
    path(f"{COLLECTION}/terms/postings", inverted.postings, name="postings"),
    path(f"{COLLECTION}/terms/analysis", inverted.analysis, name="analysis-steps"),
    path(f"{COLLECTION}/correlations", correlations.correlations, name="correlations"),
    path(f"{COLLECTION}/correlations/download", downloads.download, name="correlations-file"),
    path(f"{COLLECTION}/compare", compare.compare, name="compare"),
    path(f"{COLLECTION}/classes", lecturers.classes, name="classes"),
    path(CLASS, lecturers.overview, name="class"),
    path(f"{CLASS}/system", lecturers.fix_system, name="class-system"),
    path(f"{CLASS}/revoke", lecturers.revoke, name="class-revoke"),
    path(f"{CLASS}/judgments", lecturers.download, name="class-judgments"),
    path("class/<token>", students.enter, name="class-enter"),
    path("class/<token>/blackboard", blackboard, name="class-blackboard"),
    path("blackboard", blackboard, name="blackboard"),
]
