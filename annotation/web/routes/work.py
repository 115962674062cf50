"""Labelling, and judging the labels."""

from django.urls import URLPattern, path

from annotation.web.pages import item_list, items, labelling, quality, review

IN_PROJECT: list[URLPattern] = [
    path("quality/", quality.project_quality, name="quality"),
    path("people/<int:pk>/", quality.member_quality, name="member-quality"),
    path("people/<int:pk>/reject/", quality.reject_member, name="reject-member"),
    path("items/", item_list.items, name="items"),
    path("items/<int:pk>/row/", item_list.row, name="item-row"),
    path("items/<int:pk>/", items.item, name="item"),
    path("items/<int:pk>/decide/", review.decide, name="decide"),
    path("review/", review.queue, name="review"),
    path("review/edit/", review.edit, name="edit-final"),
    path("label/", labelling.label, name="label"),
    path("label/skipped/", labelling.restore_skipped, name="restore-skipped"),
    path("answers/", labelling.my_answers, name="my-answers"),
]
