from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path

from search.accounts import views as accounts
from search.jobs import views as jobs

sign_in = LoginView.as_view(template_name="accounts/sign_in.html", form_class=accounts.SignInForm)

urlpatterns = [
    path("", include("search.corpus.urls")),
    path("", include("search.sessions.urls")),
    path("sign-in", sign_in, name="sign-in"),
    path("sign-out", login_not_required(LogoutView.as_view()), name="sign-out"),
    path("welcome/<int:pk>/<token>", accounts.welcome, name="welcome"),
    path("password", accounts.password, name="password"),
    path("researchers", accounts.researchers, name="researchers"),
    path("jobs/<int:pk>", jobs.job, name="job"),
    path("jobs/<int:pk>/cancel", jobs.cancel, name="cancel-job"),
    path("jobs/<int:pk>/file", jobs.download, name="job-file"),
]
