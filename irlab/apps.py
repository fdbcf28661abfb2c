from django.apps import AppConfig


class IrlabConfig(AppConfig):
    name = "irlab"

    def ready(self) -> None:
        import irlab.celery  # noqa: F401
