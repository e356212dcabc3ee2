"""The devices that take a study's photos, and their color calibration."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from server.api.imports import UploadView, uploaded_source
from server.api.parsing import parsed
from server.api.views import StudyView, allow, study_path
from server.devices.calibrating import calibrate, devices_of, forget_calibration
from server.exchange.sources import read_named
from server.studies.models import STAFF, Role

CALIBRATORS = (Role.LEAD, Role.COORDINATOR)


class CalibrationSerializer(serializers.Serializer[Any]):
    class ChartPatchSerializer(serializers.Serializer[Any]):
        """sRGB, from 0 to 255."""

        shown = serializers.ListField(child=serializers.IntegerField())
        corrected = serializers.ListField(child=serializers.IntegerField())
        reference = serializers.ListField(child=serializers.IntegerField())

    error_before = serializers.FloatField(help_text="Mean ΔE (CIEDE2000) over the 24 patches.")
    error_after = serializers.FloatField()
    patches = ChartPatchSerializer(many=True)
    created_at = serializers.DateTimeField()


class DeviceSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(allow_blank=True, help_text="Empty for photos that name none.")
    photos = serializers.IntegerField()
    calibration = CalibrationSerializer(allow_null=True)


class DevicesView(StudyView):
    @allow(*STAFF)
    @extend_schema(responses=DeviceSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """The devices that have taken a photo or been calibrated."""
        return Response(DeviceSerializer(devices_of(self.study), many=True).data)


class CalibrationView(UploadView):
    class ChartPhotoSerializer(serializers.Serializer[Any]):
        photo = serializers.FileField(help_text="A 24-patch chart, in the device's usual light.")
        device = serializers.CharField(
            required=False, allow_blank=True, help_text="By default the camera that the file names."
        )

    class DeviceQuery(serializers.Serializer[Any]):
        device = serializers.CharField(default="", allow_blank=True)

    @allow(*CALIBRATORS)
    @extend_schema(request=ChartPhotoSerializer, responses=DeviceSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Calibrate a device, in place of any earlier calibration. The photo is not kept."""
        form = self.form(self.ChartPhotoSerializer)
        content = read_named(uploaded_source(form["photo"]))
        device = calibrate(self.study, content, form.get("device"), self.user)
        return Response(DeviceSerializer(device).data)

    @allow(*CALIBRATORS)
    @extend_schema(parameters=[DeviceQuery], responses={204: None})
    def delete(self, request: Request, study: str) -> Response:
        """Measure the device's photos as they were taken again."""
        name = parsed(self.DeviceQuery, request.query_params)["device"]
        forget_calibration(self.study, name, self.user)
        return Response(status=204)


urlpatterns = [
    study_path("devices", DevicesView),
    study_path("devices/calibration", CalibrationView),
]
