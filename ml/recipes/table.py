"""Recipes by name. Listing them imports none of them."""

import pkgutil
from importlib.metadata import entry_points

from ml.answers import Kind
from ml.messages import Refusal
from ml.recipes.contract import Recipe

# The first of each kind is its default.
BUILT_IN = {
    Kind.MASK: {
        "light-mask": "ml.recipes.light_mask:LightMask",
        "segtongue": "ml.recipes.segtongue:SegTongueRecipe",
    },
    Kind.BOXES: {
        "light-boxes": "ml.recipes.light_boxes:LightBoxes",
        "ssd300": "ml.recipes.ssd300:Ssd300",
    },
    Kind.CHOICE: {
        "color-and-texture": "ml.recipes.color_and_texture:ColorAndTexture",
        "center-loss": "ml.recipes.center_loss:CenterLossRecipe",
        "fused-syndrome": "ml.recipes.fused_syndrome:FusedSyndrome",
        "two-stage-color": "ml.recipes.two_stage_color:TwoStageColor",
        "genetic-svm": "ml.recipes.genetic_svm:GeneticSvmRecipe",
        "lip-svm": "ml.recipes.lip_svm:LipSvm",
    },
}
NEED_BOXES = frozenset({"fused-syndrome"})
"""These also learn from the final labels of the study's first boxes question."""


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
    # The built-in recipes come first, and no package can take one's name.
    return BUILT_IN[kind] | installed | BUILT_IN[kind]
