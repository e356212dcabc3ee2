"""Eligibility criteria, and the patients whose values contradict their diagnosis."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from server.api.paging import PageQuery, page_of, page_response
from server.api.parsing import parsed
from server.api.views import StudyView, allow, study_path
from server.audit.models import Thing
from server.audit.views import audit_view
from server.datasets import eligibility
from server.patients.models import Patient
from server.studies import criteria
from server.studies.criteria import CriterionSerializer, DiagnosisSerializer
from server.studies.models import STAFF, Diagnosis, Role


class TalliedCriterionSerializer(serializers.Serializer[Any]):
    """The counts are among the patients whom the earlier criteria let through."""

    criterion = CriterionSerializer()
    by_value = serializers.IntegerField(source="tally.by_value", help_text="Excluded by value.")
    missing = serializers.IntegerField(source="tally.missing", help_text="Without a value.")


class EligibilitySerializer(serializers.Serializer[Any]):
    criteria = TalliedCriterionSerializer(many=True)
    diagnoses = DiagnosisSerializer(many=True)
    patients = serializers.IntegerField(help_text="Those whose attributes you may see.")
    eligible = serializers.IntegerField(help_text="Of those.")
    hidden = serializers.IntegerField(help_text="Not counted: you may still read their photos.")


class ContradictionSerializer(serializers.Serializer[Any]):
    patient = serializers.IntegerField()
    code = serializers.CharField()
    recorded = serializers.CharField()
    values = serializers.DictField(child=serializers.FloatField())
    reaches_threshold = serializers.BooleanField(
        help_text="False: recorded as ill with all values below, which treatment can explain."
    )


def _keyed(request: Request, key: str) -> Any:
    """The body, with the key that the path names."""
    return {**request.data, "key": key} if isinstance(request.data, dict) else request.data


class EligibilityView(StudyView):
    @allow(*STAFF)
    @extend_schema(responses=EligibilitySerializer)
    def get(self, request: Request, study: str) -> Response:
        """The criteria in the order in which they apply, with whom each excludes today."""
        found = eligibility.criteria_of(self.study)
        shown = eligibility.with_shown_attributes(self.study, self.member)
        tallied = zip(found, eligibility.tally(found, shown), strict=True)
        patients = shown.count()
        standing = {
            "criteria": [{"criterion": each, "tally": tally} for each, tally in tallied],
            "diagnoses": self.study.diagnoses.select_related("attribute"),
            "patients": patients,
            "eligible": shown.filter(eligibility.is_eligible(found)).count(),
            "hidden": self.study.patients.count() - patients,
        }
        return Response(EligibilitySerializer(standing).data)


class CriteriaView(StudyView):
    @allow(Role.LEAD)
    @extend_schema(request=CriterionSerializer, responses={201: CriterionSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Add a criterion. It applies to the datasets that are frozen from now on."""
        values = parsed(CriterionSerializer, request.data)
        added = criteria.add_criterion(self.study, values, self.user)
        return Response(CriterionSerializer(added).data, status.HTTP_201_CREATED)


class CriterionView(StudyView):
    @allow(Role.LEAD)
    @extend_schema(request=CriterionSerializer, responses=CriterionSerializer)
    def put(self, request: Request, study: str, criterion: str) -> Response:
        stored = self.study.criteria.get(key=criterion)
        values = parsed(CriterionSerializer, _keyed(request, stored.key))
        changed = criteria.set_criterion(self.study, values, self.user)
        return Response(CriterionSerializer(changed).data)

    @allow(Role.LEAD)
    @extend_schema(responses={204: None})
    def delete(self, request: Request, study: str, criterion: str) -> Response:
        criteria.remove_criterion(self.study.criteria.get(key=criterion), self.user)
        return Response(status=status.HTTP_204_NO_CONTENT)


class DiagnosisResource(StudyView):
    def diagnosis(self, attribute: str) -> Diagnosis:
        return self.study.diagnoses.select_related("attribute").get(attribute__key=attribute)


class DiagnosisView(DiagnosisResource):
    @allow(Role.LEAD)
    @extend_schema(request=DiagnosisSerializer, responses=DiagnosisSerializer)
    def put(self, request: Request, study: str, attribute: str) -> Response:
        """Say which values define the diagnosis that an attribute records."""
        key = self.study.attributes.get(key=attribute).key
        values = parsed(DiagnosisSerializer, _keyed(request, key))
        stored = criteria.set_diagnosis(self.study, values, self.user)
        return Response(DiagnosisSerializer(stored).data)

    @allow(Role.LEAD)
    @extend_schema(responses={204: None})
    def delete(self, request: Request, study: str, attribute: str) -> Response:
        criteria.remove_diagnosis(self.diagnosis(attribute), self.user)
        return Response(status=status.HTTP_204_NO_CONTENT)


class ContradictionsView(DiagnosisResource):
    @allow(*STAFF)
    @extend_schema(parameters=[PageQuery], responses=page_of(ContradictionSerializer))
    def get(self, request: Request, study: str, attribute: str) -> Response:
        """The patients whose values contradict their diagnosis, but for those hidden from you."""
        diagnosis = self.diagnosis(attribute)
        shown = eligibility.with_shown_attributes(self.study, self.member)

        def present(page: list[Patient]) -> list[eligibility.Contradiction]:
            ids = [patient.pk for patient in page]
            audit_view(self.study.pk, self.user, "patient.view", Thing.PATIENT, ids)
            return [eligibility.contradiction(diagnosis, patient) for patient in page]

        query = parsed(PageQuery, request.query_params)
        found = eligibility.contradicted(diagnosis, shown)
        return page_response(found, query, ContradictionSerializer, present)


urlpatterns = [
    study_path("eligibility", EligibilityView),
    study_path("criteria", CriteriaView),
    study_path("criteria/<key:criterion>", CriterionView),
    study_path("diagnoses/<key:attribute>", DiagnosisView),
    study_path("diagnoses/<key:attribute>/contradictions", ContradictionsView),
]
