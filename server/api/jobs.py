"""A study's jobs: their progress and log, cancel and retry."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ml.messages import Message
from server.api.paging import PageQuery, page_of, page_response
from server.api.parsing import parsed
from server.api.views import StudyView, allow, study_path
from server.config.language import say
from server.jobs.models import Job, Queue, State, Worker
from server.jobs.queueing import cancel, retry
from server.studies.models import Role

ROLES = (Role.LEAD, Role.RESEARCHER)
MOST_LOG_LINES = 1000


class StoredMessageField(serializers.CharField):
    def to_representation(self, value: Any) -> str:
        return say(Message.from_json(value))


class JobSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    kind = serializers.CharField()
    title = StoredMessageField()
    queue = serializers.ChoiceField(Queue.values)
    state = serializers.ChoiceField(State.values)
    progress = serializers.FloatField(help_text="From 0 to 1.")
    step = StoredMessageField(allow_null=True)
    error = StoredMessageField(allow_null=True)
    params = serializers.DictField()
    result = serializers.DictField(allow_null=True)
    attempt = serializers.IntegerField()
    started_by = serializers.CharField(source="started_by.username", allow_null=True)
    created_at = serializers.DateTimeField()
    started_at = serializers.DateTimeField(allow_null=True)
    finished_at = serializers.DateTimeField(allow_null=True)
    waiting_for_worker = serializers.SerializerMethodField(
        help_text="The job is queued, and no worker for its queue is running."
    )

    def get_waiting_for_worker(self, job: Job) -> bool:
        serving = Worker.objects.alive().filter(queue=job.queue)
        return job.state == State.QUEUED and not serving.exists()


class LogLineSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    at = serializers.DateTimeField()
    text = StoredMessageField(source="message")


class JobsQuery(PageQuery):
    state = serializers.ChoiceField(State.values, required=False)
    kind = serializers.CharField(required=False)


class LogQuery(serializers.Serializer[Any]):
    after = serializers.IntegerField(default=0, help_text="The id of the last line already seen.")


class _JobsOfStudy(StudyView):
    @property
    def jobs(self) -> QuerySet[Job]:
        return self.study.jobs.select_related("started_by").order_by("-id")


class JobsView(_JobsOfStudy):
    @allow(*ROLES)
    @extend_schema(parameters=[JobsQuery], responses=page_of(JobSerializer))
    def get(self, request: Request, study: str) -> Response:
        """The study's jobs, newest first."""
        query = parsed(JobsQuery, request.query_params)
        filters = {name: query[name] for name in ("state", "kind") if name in query}
        return page_response(self.jobs.filter(**filters), query, JobSerializer)


class JobView(_JobsOfStudy):
    @allow(*ROLES)
    @extend_schema(responses=JobSerializer)
    def get(self, request: Request, study: str, job: int) -> Response:
        """One job. Ask again until its state is done, failed or canceled."""
        return Response(JobSerializer(self.jobs.get(pk=job)).data)


class JobLogView(_JobsOfStudy):
    @allow(*ROLES)
    @extend_schema(parameters=[LogQuery], responses=LogLineSerializer(many=True))
    def get(self, request: Request, study: str, job: int) -> Response:
        """The next lines of a job's log, a thousand at most."""
        after = parsed(LogQuery, request.query_params)["after"]
        lines = self.jobs.get(pk=job).log.filter(pk__gt=after)[:MOST_LOG_LINES]
        return Response(LogLineSerializer(lines, many=True).data)


class JobCancelView(_JobsOfStudy):
    @allow(*ROLES)
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, study: str, job: int) -> Response:
        """End a job that is queued or running."""
        found = self.jobs.get(pk=job)
        cancel(found, self.user)
        return Response(JobSerializer(found).data)


class JobRetryView(_JobsOfStudy):
    @allow(*ROLES)
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, study: str, job: int) -> Response:
        """Start the work of a failed or canceled job again, as a new job."""
        return Response(JobSerializer(retry(self.jobs.get(pk=job), self.user)).data, 202)


urlpatterns = [
    study_path("jobs", JobsView),
    study_path("jobs/<int:job>", JobView),
    study_path("jobs/<int:job>/log", JobLogView),
    study_path("jobs/<int:job>/cancel", JobCancelView),
    study_path("jobs/<int:job>/retry", JobRetryView),
]
