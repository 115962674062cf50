from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    # Off for annotators: someone who followed an invitation must not be able to fill the disk or the GPU.
    can_create_projects = models.BooleanField(default=False)
    chose_own_name = models.BooleanField(default=False)  # by signing up from an invitation


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    fingerprint = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=100, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True)
