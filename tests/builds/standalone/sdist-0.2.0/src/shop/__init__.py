from toollint import tool


@tool
def find_order(number: str) -> str:
    """Find an order from its number and report where the parcel is now.

    Args:
        number: Order number on the receipt.
    """
    return number
