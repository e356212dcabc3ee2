"""Correcting whose photos are whose, and a patient's code and site."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from server.api.imports import MessageField
from server.api.parsing import parsed
from server.api.views import StudyView, allow, study_path
from server.exchange.regrouping import Effects, give_photo, merge_patients
from server.labeling.blinding import check_visible
from server.patients.models import Patient
from server.patients.patients import LONGEST_CODE, LONGEST_SITE, correct
from server.studies.models import Role
from server.withdrawal.withdrawing import patient_named


class EffectsSerializer(serializers.Serializer[Any]):
    effects = serializers.ListField(
        child=MessageField(), help_text="On splits, consent and models. Empty: there are none."
    )


class RegroupedSerializer(EffectsSerializer):
    patient = serializers.IntegerField(help_text="The id of the patient who gets the photos.")


class RecipientSerializer(serializers.Serializer[Any]):
    patient = serializers.CharField(
        max_length=LONGEST_CODE, help_text='The code of who gets the photos, or "#" and their id.'
    )
    preview = serializers.BooleanField(default=False, help_text="Only say what it would do.")


class CorrectionView(StudyView):
    def in_words(self, effects: Effects) -> dict[str, Any]:
        return {"effects": effects.in_words(blind=bool(self.member.blind_as))}

    def regrouped(self, effects: Effects, to: Patient) -> Response:
        return Response(RegroupedSerializer({**self.in_words(effects), "patient": to.pk}).data)

    def recipient(self) -> tuple[Patient, bool]:
        asked = parsed(RecipientSerializer, self.request.data)
        self.changes_nothing = asked["preview"]
        return patient_named(self.study, asked["patient"]), asked["preview"]


class PhotoPatientView(CorrectionView):
    @allow(Role.LEAD, Role.COORDINATOR)
    @extend_schema(request=RecipientSerializer, responses=RegroupedSerializer)
    def post(self, request: Request, study: str, photo: int) -> Response:
        """Give a photo to another patient, who moves to its split if that is nearer to train."""
        found = self.study.photos.get(pk=photo)
        # Even a preview would tell a reader whose the photo is.
        for case in found.cases.all():
            check_visible(self.member, case)
        to, preview = self.recipient()
        return self.regrouped(give_photo(found, to, self.user, preview=preview), to)


class MergeView(CorrectionView):
    @allow(Role.LEAD, Role.COORDINATOR)
    @extend_schema(request=RecipientSerializer, responses=RegroupedSerializer)
    def post(self, request: Request, study: str, patient: int) -> Response:
        """Merge this patient into another. Only consent that both gave holds afterward."""
        gone = self.study.patients.get(pk=patient)
        kept, preview = self.recipient()
        return self.regrouped(merge_patients(gone, kept, self.user, preview=preview), kept)


class PatientCorrectionView(CorrectionView):
    class PatientCorrectionSerializer(serializers.Serializer[Any]):
        code = serializers.CharField(max_length=LONGEST_CODE, required=False)
        site = serializers.CharField(max_length=LONGEST_SITE, allow_blank=True, required=False)

    @allow(Role.LEAD, Role.COORDINATOR)
    @extend_schema(request=PatientCorrectionSerializer, responses=EffectsSerializer)
    def post(self, request: Request, study: str, patient: int) -> Response:
        """Correct a patient's code or site. Their split stays."""
        found = self.study.patients.get(pk=patient)
        notes = correct(found, self.user, **parsed(self.PatientCorrectionSerializer, request.data))
        return Response(EffectsSerializer({"effects": [] if self.member.blind_as else notes}).data)


urlpatterns = [
    study_path("photos/<int:photo>/patient", PhotoPatientView),
    study_path("patients/<int:patient>/merge", MergeView),
    study_path("patients/<int:patient>/correction", PatientCorrectionView),
]
