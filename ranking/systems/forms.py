"""What the leaderboard and the planner are asked."""

from decimal import Decimal

from django import forms
from django.utils.translation import gettext_lazy as _


class BoardForm(forms.Form):
    judge = forms.CharField(
        required=False,
        max_length=200,
        help_text=_("The name of a judge whose grades are combined with people's."),
    )
    by = forms.CharField(
        required=False,
        strip=False,
        max_length=500,
        help_text=_("A field to slice by: split, meta.NAME of a context, or reply.NAME of a reply."),
    )


class PairForm(forms.Form):
    a = forms.CharField(label=_("First system"), required=False, widget=forms.Select)
    b = forms.CharField(label=_("Second system"), required=False, widget=forms.Select)


class PlanForm(PairForm):
    difference = forms.DecimalField(
        label=_("Difference to detect"),
        help_text=_("In points of the mean score."),
        initial=1,
        min_value=Decimal("0.001"),
        max_value=10**7,
    )
    power = forms.IntegerField(
        label=_("Power (%)"),
        help_text=_("The chance of detecting it, if it is there."),
        initial=80,
        min_value=50,
        max_value=99,
    )
    pay = forms.DecimalField(
        label=_("Pay per item"),
        help_text=_("If empty, that of the newest campaign."),
        required=False,
        min_value=0,
        max_value=10**8,
    )
