from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("work", "0007_later_parts_and_copies")]
    operations = [
        migrations.AddField(model_name="assignment", name="seen", field=models.JSONField(null=True))
    ]
