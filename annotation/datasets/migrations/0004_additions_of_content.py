from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("datasets", "0003_export_filter")]
    operations = [
        migrations.AddField("addition", "content", models.JSONField(null=True)),
        migrations.AddField("addition", "update", models.JSONField(null=True)),
        migrations.AddField("addition", "basis", models.CharField(default="", max_length=24)),
    ]
