"""What the OpenAPI schema says of every route: its roles and its errors."""

from typing import Any

from drf_spectacular.openapi import AutoSchema

from server.api.errors import ErrorSerializer


class Schema(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation is None:
            return None
        operation["responses"]["4XX"] = {
            "description": "Refused; `detail` gives the cause.",
            "content": {
                "application/json": {
                    "schema": self.resolve_serializer(ErrorSerializer(), "response").ref
                }
            },
        }
        if roles := getattr(getattr(self.view, self.method.lower()), "roles", None):
            operation["x-roles"] = [role.value for role in roles]
            described = f"{operation.get('description', '')}\n\nRoles: {', '.join(roles)}."
            operation["description"] = described.strip()
        return operation

    def get_operation_id(self) -> str:
        name = type(self.view).__name__.removesuffix("View")
        return f"{self.method.lower()}{name}"
