import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("work", "0001_initial")]
    operations = [
        migrations.RenameField("answer", "created_at", "received_at"),
        migrations.AlterField(
            "answer", "received_at", models.DateTimeField(default=django.utils.timezone.now)
        ),
        migrations.AlterModelOptions("answer", {"ordering": ["received_at", "pk"]}),
    ]
