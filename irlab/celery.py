from celery import Celery

app = Celery("irlab")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()  # for the web server's threads too
