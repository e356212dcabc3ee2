import os

from django.db import migrations


def fail_if_told(apps, editor):
    if os.environ.get("FAIL_HALFWAY"):
        raise ValueError("a mistake")


class Migration(migrations.Migration):
    dependencies = [("patients", "9001_initials")]
    operations = [
        migrations.RunPython(fail_if_told),
        migrations.RenameField("patient", "initial", "letter"),
    ]
