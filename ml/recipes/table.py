"""Recipes by name. Listing them imports none of them."""

import pkgutil
from importlib.metadata import entry_points

from ml.answers import Kind
from ml.messages import Refusal
from ml.recipes.contract import Recipe

# The first of each kind is its default.
BUILT_IN = {
    Kind.MASK: {"light-mask": "ml.recipes.light_mask:LightMask"},
    Kind.BOXES: {"light-boxes": "ml.recipes.light_boxes:LightBoxes"},
    Kind.CHOICE: {"color-and-texture": "ml.recipes.color_and_texture:ColorAndTexture"},
}


def recipe_names(kind: Kind) -> list[str]:
    """The recipes for that kind of question, the default first."""
    return list(_locations(kind))


def choose_recipe(kind: Kind, name: str | None) -> str:
    """Check a name, or give the default for none."""
    names = recipe_names(kind)
    if name and name not in names:
        raise Refusal(
            'There is no recipe "{name}" for a {kind} question. Choose one of: {names}.',
            name=name,
            kind=kind.value,
            names=", ".join(names),
        )
    return name or names[0]


def load_recipe(kind: Kind, name: str) -> type[Recipe]:
    recipe: type[Recipe] = pkgutil.resolve_name(_locations(kind)[choose_recipe(kind, name)])
    return recipe


def _locations(kind: Kind) -> dict[str, str]:
    """An entry point is named KIND.NAME, so that its kind is known without importing it."""
    installed = {
        point.name.removeprefix(f"{kind}."): point.value
        for point in entry_points(group="glossa.recipes")
        if point.name.startswith(f"{kind}.")
    }
    return BUILT_IN[kind] | installed | BUILT_IN[kind]
