from django.contrib.auth.forms import UserCreationForm

from annotation.accounts.models import User


class SignUpForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]
