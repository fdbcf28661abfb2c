import gc
import signal
import threading
from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import reverse

from irlab import demo, workers
from search.accounts import services as accounts
from search.errors import Refusal
from search.formats import limits
from search.indexing import keep_warm, warm
from search.management.base import IrlabCommand
from search.models import Collection

EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(IrlabCommand):
    help = "Start the web app and its workers."
    acts_as_user = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--no-worker", action="store_true", help="leave jobs to `irlab worker`")
        parser.add_argument("--no-demo", action="store_true", help="start empty the first time")

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        if host in EVERY_ADDRESS and not settings.PUBLIC_URL:
            raise Refusal("Set IRLAB_URL to the address that people will open, with its port.")
        address = f"[{host}]" if ":" in host else host
        settings.ALLOWED_HOSTS.append(address)
        server = self.listen(host, port)
        url = settings.PUBLIC_URL or f"http://{address}:{getattr(server, 'effective_port', port)}"

        first = accounts.first_researcher()
        if not (options["no_demo"] or first.last_login or Collection.objects.exists()):
            self.say("Loading the demo. The first start also compiles the search engine.")
            with self.jobs_here():
                demo.load(first)
        warm()
        reverse("health")  # loads every view and URL pattern
        gc.freeze()  # spares requests the collector's walks over everything loaded so far
        threading.Thread(target=keep_warm, daemon=True).start()

        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with nullcontext() if options["no_worker"] else workers.supervised():
            self.stdout.write(f"irlab is running at {url}/ (Ctrl-C stops it)")
            if not first.has_usable_password():
                self.stdout.write(f"Sign in, once, with {url}{accounts.sign_in_path(first)}")
            self.stdout.flush()
            server.run()

    def listen(self, host: str, port: int) -> Any:
        proxy: dict[str, Any] = {}
        if settings.PUBLIC_URL.startswith("https://"):
            headers = "x-forwarded-for x-forwarded-proto"
            proxy = {"trusted_proxy": "127.0.0.1", "trusted_proxy_headers": headers}
        try:
            return waitress.create_server(
                get_wsgi_application(),
                host=host,
                port=port,
                threads=8,
                connection_limit=2000,
                asyncore_use_poll=True,
                max_request_body_size=limits.UPLOAD_BYTES,
                **proxy,
            )
        except (OSError, ValueError, OverflowError) as error:
            raise Refusal(f"Cannot listen on {host}:{port}: {error}. Try another --port.") from None
