"""The installation's workers, queues, failures and disks, for its administrators."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ml.messages import Message
from server.api.imports import MessageField
from server.api.jobs import ROLES
from server.api.views import View
from server.config.language import say
from server.jobs.models import Queue
from server.operations.disks import Use
from server.operations.health import Service
from server.operations.overview import Overview, overview

ONLY_YOURS = "Null unless you are a lead or a researcher of its study."


class JobBriefSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    kind = serializers.CharField()
    progress = serializers.FloatField()
    attempts = serializers.IntegerField()
    finished_at = serializers.DateTimeField(allow_null=True)
    study = serializers.CharField(allow_null=True, help_text=ONLY_YOURS)
    title = MessageField(allow_null=True, help_text=ONLY_YOURS)
    error = MessageField(allow_null=True, help_text=ONLY_YOURS)


class WorkerSerializer(serializers.Serializer[Any]):
    """Sizes are in bytes."""

    name = serializers.CharField(source="worker.name")
    queue = serializers.ChoiceField(Queue.values, source="worker.queue")
    device = serializers.CharField(source="worker.device")
    gpu_name = serializers.CharField(source="worker.gpu_name")
    gpu_memory = serializers.IntegerField(source="worker.gpu_memory")
    cores = serializers.IntegerField(source="worker.cores")
    memory = serializers.IntegerField(source="worker.memory")
    memory_used = serializers.IntegerField(source="worker.memory_used")
    disk_free = serializers.IntegerField(source="worker.disk_free")
    started_at = serializers.DateTimeField(source="worker.started_at")
    job = JobBriefSerializer(allow_null=True)


class BacklogSerializer(serializers.Serializer[Any]):
    queue = serializers.ChoiceField(Queue.values)
    workers = serializers.IntegerField()
    running = serializers.IntegerField()
    waiting = serializers.IntegerField()
    longest_wait = serializers.FloatField(help_text="In seconds.")


class DiskSerializer(serializers.Serializer[Any]):
    uses = serializers.ListField(child=serializers.ChoiceField([use.value for use in Use]))
    free = serializers.IntegerField()
    total = serializers.IntegerField()
    low = serializers.BooleanField()


class LastBackupSerializer(serializers.Serializer[Any]):
    made_at = serializers.DateTimeField()
    size = serializers.IntegerField()
    flaws = serializers.IntegerField(help_text="Stored files that were missing or damaged.")


class OperationsSerializer(serializers.Serializer[Overview]):
    down = serializers.ListField(child=serializers.ChoiceField([part.value for part in Service]))
    workers = WorkerSerializer(many=True)
    queues = BacklogSerializer(many=True)
    failed = serializers.IntegerField(help_text="Jobs, in the last seven days.")
    failures = JobBriefSerializer(many=True, help_text="The newest 50 of them.")
    disks = DiskSerializer(many=True, help_text="As the web process that answers sees them.")
    database_bytes = serializers.IntegerField()
    backup = LastBackupSerializer(allow_null=True)
    ledger_warnings = serializers.ListField(child=MessageField())


class OperationsView(View):
    @extend_schema(responses=OperationsSerializer)
    def get(self, request: Request) -> Response:
        """How the installation stands. For administrators."""
        if not self.user.is_superuser:
            raise exceptions.PermissionDenied(say(Message("This is for administrators.")))
        own = {member.study_id for member in self.user.memberships.all() if member.holds(ROLES)}
        return Response(OperationsSerializer(overview(own)).data)


urlpatterns = [path("operations", OperationsView.as_view())]
