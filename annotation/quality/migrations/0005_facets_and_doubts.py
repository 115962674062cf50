import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0009_gold_record"),
        ("quality", "0004_sources"),
    ]

    operations = [
        migrations.CreateModel(
            name="Confidence",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="confidence",
                        serialize=False,
                        to="projects.item",
                    ),
                ),
                ("value", models.FloatField()),
            ],
        ),
        migrations.AddField(
            model_name="score",
            name="disagreement",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="score",
            name="highest",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="score",
            name="lowest",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="score",
            name="terms",
            field=models.TextField(default=""),
        ),
        migrations.CreateModel(
            name="Doubt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("part", models.CharField(max_length=10)),
                ("version", models.PositiveIntegerField()),
                ("confidence", models.FloatField()),
                ("labelled", models.JSONField()),
                ("predicted", models.JSONField()),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="doubts",
                        to="projects.item",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("item", "part"), name="part_doubted_once")],
            },
        ),
    ]
