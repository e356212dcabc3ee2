from pathlib import Path

from django.db import migrations, models
from django.db.models.functions import Left

from server.patients import migrations as today

LATEST = max(Path(today.__file__).parent.glob("[0-9]*.py")).stem


def fill(apps, editor):
    apps.get_model("patients", "Patient").objects.update(initial=Left("code", 1))


class Migration(migrations.Migration):
    dependencies = [("patients", LATEST)]
    operations = [
        migrations.AddField("patient", "initial", models.TextField(null=True, default="?")),
        migrations.RunPython(fill),
    ]
