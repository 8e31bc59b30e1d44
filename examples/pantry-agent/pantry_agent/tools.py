"""The agent's tools, showing each way to mark and describe one."""

from typing import Annotated

from toollint_runtime import Tool, tool

from pantry_agent.stock import GRAMS_BY_SHELF, Ingredient, Shelf, grams_of


@tool
def store_groceries(groceries: list[Ingredient], shelf: Shelf = "cupboard") -> None:
    """Add newly bought food to the kitchen's stock, on the shelf where it is kept.

    Args:
        groceries: The food that was bought.
        shelf: Where it is put away.
    """
    foods = GRAMS_BY_SHELF[shelf]
    for item in groceries:
        foods[item["name"]] = foods.get(item["name"], 0) + item["grams"]


@tool(
    name="list_shelf",
    description="List the food on one shelf, with the grams left of each.",
    annotations={"readOnlyHint": True},
)
def contents(shelf: Annotated[Shelf, "The shelf to look at."]) -> dict[str, int]:
    return dict(GRAMS_BY_SHELF[shelf])


class PlanShopping(Tool):
    name = "plan_shopping"
    description = "Calculate what must be bought to cook a recipe, given the food in stock."

    def run(self, recipe: list[Ingredient], servings: int = 1) -> dict[str, int]:
        """Return the grams to buy of each food.

        :param recipe: The ingredients of one serving.
        :param servings: How many people will eat.
        """
        shortfall = {item["name"]: item["grams"] * servings - grams_of(item["name"]) for item in recipe}
        return {name: grams for name, grams in shortfall.items() if grams > 0}
