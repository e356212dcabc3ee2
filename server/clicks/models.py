"""All of this is a cache. It is in the database, so that it goes when its photo goes."""

from django.db import models

from server.patients.models import Purpose
from server.photos.models import Photo, usable


class SceneQuerySet(models.QuerySet["Scene"]):
    def consented(self) -> "SceneQuerySet":
        """A worker reads the photo, which needs `train`, for a reader, who needs `label`."""
        return self.filter(usable(Purpose.TRAIN, "photo__"), usable(Purpose.LABEL, "photo__"))


class Scene(models.Model):
    """A photo as someone who wants to click on it is shown it."""

    photo = models.ForeignKey(Photo, models.CASCADE, related_name="+", db_index=False)
    # The mask outside of which the picture is blanked. The key tells such masks apart.
    within = models.JSONField(null=True)
    key = models.CharField(max_length=64)
    # How many photos its reader has to answer before this one.
    place = models.PositiveSmallIntegerField()
    wanted_at = models.DateTimeField()
    unreadable = models.BooleanField(default=False)

    objects = SceneQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["photo", "key"], name="scene_once")]


class Embedding(models.Model):
    """Apart from its scene, since SQLite rewrites a whole row to change one column."""

    scene = models.OneToOneField(Scene, models.CASCADE, primary_key=True)
    content = models.BinaryField()


class PromptDecoder(models.Model):
    """Public weights as ONNX, from the first worker to need them, for a server without torch."""

    format = models.PositiveSmallIntegerField(primary_key=True)
    onnx = models.BinaryField()
