import random

import numpy as np
import pytest

from toollint.similarity import ToolText, find_overlaps
from toollint.similarity.neighbours import close_pairs

THRESHOLD = 0.85


def pairs(table):
    return [pytest.param(line.strip(), id=line.strip().split("|")[0]) for line in table.strip().splitlines()]


def score(line, parameters=()):
    first, first_text, second, second_text = line.split("|")
    tools = [ToolText(first, first_text, parameters), ToolText(second, second_text, parameters)]
    forward, backward = ([overlap.score for overlap in find_overlaps(order)] for order in (tools, tools[::-1]))
    assert forward == backward
    return max(forward, default=0)


@pytest.mark.parametrize(
    "line",
    pairs("""
    get_weather|Get the current weather for a city.|fetch_weather|Fetch the current weather for a given city.
    get_weather|Get the current weather for a city.|current_weather|Returns current weather for the city
    search_docs|Search the manual for a phrase.|query_kb|Search the manual for the given phrase
    delete_bed|Delete a bed from the garden plan.|removeBed|Removes an existing bed from the garden plan.
    list_seeds|List all seeds in the store.|seeds_list|List the seeds that are available in the store.
    find_plant|Find plants by name. Use to check stock.|search_plants|Search for plants by name. Returns ten.
    get_weather|Get the current weather conditions for a city.|fetch_weather|Retrieve current weather for a city.
    get_plant|Get a plant by its name and family.|lookup_plant|Look up a plant using name and family.
    send_email|Send an email message to a member.|send_mail|Send an email to a member.
    read_file|Read the content of a file on disk.|get_file|Get the content of a file on disk.
    tianqi|查询城市的天气。|qixiang|查询城市的天气。
    """),
)
def test_the_same_job_reaches_the_threshold(line):
    assert score(line, ("query",)) >= THRESHOLD


@pytest.mark.parametrize(
    "line",
    pairs("""
    next_jobs|Return the jobs that should be done next.|upcoming_jobs|Return the jobs that should be done soon.
    stop_pump|Stop a running water pump.|halt_pump|Shut down a water pump that is watering a bed.
    create_task|Create a new task in the diary.|open_task|Open a new task in the diary.
    foo|Guess the weekly water need of a raised bed.|bar|Guess the weekly water need of a raised garden bed.
    create_refund|Create a refund for a seed order.|refund_order|Refund an order of seeds.
    list_plants|List the plants of a bed.|bed_plants|Return all of the plants in a bed, by name.
    remove_role|Remove a role from a club member.|delete_role|Delete a role from the club.
    """),
)
def test_a_likely_overlap_stays_below_the_threshold(line):
    assert 0 < score(line) < THRESHOLD


@pytest.mark.parametrize(
    "line",
    pairs("""
    create_bed|Create a bed in the garden plan.|delete_bed|Delete a bed in the garden plan.
    lock_shed|Lock the door of the shed.|unlock_shed|Unlock the door of the shed.
    mulch_bed|Mulch a bed in the garden.|weed_bed|Weed a bed in the garden.
    put_record|Put a record at a URL.|patch_record|Patch a record at a URL.
    send_note|Send a note to a member.|reply_note|Reply to a note from a member.
    insert_row|Insert a row into the table.|append_row|Append a row to the table.
    get_bed|Get a bed by its code.|list_beds|List the beds by code.
    get_bed|Get a bed of the garden.|search_bed|Search a bed of the garden.
    get_order|Get an order by ID.|get_orders|Get orders by ID.
    delete_note|Delete a note.|batch_delete_notes|Delete several notes.
    delete_rows|Delete rows from a sheet.|delete_columns|Delete columns from a sheet.
    get_brand|Get a brand by ID.|get_brand_theme|Get a theme by brand ID.
    get_task|Get details of a task.|get_task_list|Get details of a task list.
    delete_key|Delete a key from a ring.|delete_key_ring|Delete a key ring and its keys.
    get_user_by_id|Get a user by ID.|get_user_by_email|Get a user by email.
    list_user_groups|List the groups of a user.|list_group_users|List the users of a group.
    list_open_jobs|List the open jobs.|list_closed_jobs|List the closed jobs.
    flip_horizontal|Flip a picture horizontally.|flip_vertical|Flip a picture vertically.
    zoom_in|Zoom in on the map.|zoom_out|Zoom out on the map.
    turn_on|Turn on the lamp.|turn_off|Turn off the lamp.
    scroll_up|Scroll the page up.|scroll_down|Scroll the page down.
    login|Log in to the account.|logout|Log out of the account.
    report_v1|Build the report in format 1.|report_v2|Build the report in format 2.
    csv_to_json|Convert CSV to JSON.|json_to_csv|Convert JSON to CSV.
    speech2text|A wrapper for Speech2Text.|text2speech|A wrapper for Text2Speech.
    read_file|Read the content of a file.|get_file_info|Get information about a file.
    send_message|Send a message with Acme.|post_message|Post a message with Zenith.
    get_bed|Get a bed. For many, use fetch_bed.|fetch_bed|Fetch a bed from the plan.
    crear_pedido|Crea un pedido en la tienda.|borrar_pedido|Borra un pedido en la tienda.
    create_order|在商店中创建订单。|delete_order|在商店中删除订单。
    list_status_pages|List status pages.|list_status_page_statuses|List statuses for a status page.
    add|Add two numbers.|subtract|Subtract two numbers.
    min|Return the smallest of some numbers.|max|Return the largest of some numbers.
    celsius_to_kelvin|Convert a temperature.|kelvin_to_celsius|Convert the temperature back.
    """),
)
def test_a_plain_difference_clears_the_pair(line):
    assert score(line) == 0


@pytest.mark.parametrize(
    "line",
    pairs("""
    clear_table|Clear a table.|drop_table|Drop a table.
    get_report|Get the report for sales.|fetch_report|Fetch the report for stock.
    list_users|List the users.|get_users|Get the blocked users.
    get_file|Get a file.|get_file_info|Get information about a file.
    get_sensor_data|Get the data of a sensor.|get_sensor_info|Get information about a sensor.
    get_user|Get a user.|get_user_id|Get the ID of a user.
    get_order|Get an order.|get_order_details|Get the full details of an order.
    get_book|Get a book from the library.|return_book|Return a book to the library.
    copy_to_bucket|Copy a file to the bucket.|copy_from_bucket|Copy a file from the bucket.
    get_messages|Get the messages.|get_new_messages|Get the new messages.
    get_rooms|Get the rooms.|get_available_rooms|Get the available rooms.
    get_time|Get the time.|get_current_time|Get the time that is now.
    list_tasks|List tasks.|list_all_tasks|List all tasks of every user.
    compile_c|Compile C code.|compile_cpp|Compile C++ code.
    get_client|Get a client.|get_customer|Get a customer.
    get_ticket|Get a ticket.|get_bug|Get a bug.
    make_change|Make change for a note.|create_change|Create a change request.
    add_item|Add an item to the cart.|create_item|Create an item in the catalog.
    add_tag|Add a tag to a post.|create_tag|Create a tag.
    remove_user|Remove a user from a team.|delete_user|Delete a user.
    list_hooks|List the hooks of a channel.|list_hooks|List the hooks set for each project, team and owner.
    get_x|Get the x position.|get_y|Get the y position.
    get_a|Get matrix A.|get_b|Get matrix B.
    sort_asc|Sort the rows. Smallest first.|sort_desc|Sort the rows. Largest first.
    """),
)
def test_a_difference_that_may_matter_is_never_an_error(line):
    assert score(line) < THRESHOLD
    assert score(line, ("query",)) < THRESHOLD


def test_a_prefix_on_one_name_counts_only_if_the_tools_were_written_together():
    line = "nursery_stop_pump|Stop a running water pump.|halt_pump|Stop a water pump that is running."
    assert score(line, ("pump",)) < THRESHOLD <= score(line)


def test_a_word_that_sorts_the_catalog_sets_two_tools_apart():
    pair = [
        ToolText("get_permit", "Get the permit for a pond that the council issued."),
        ToolText("fetch_pond_permit", "Fetch the permit that an inspector signed."),
    ]
    assert [overlap.members for overlap in find_overlaps(pair)] == [(0, 1)]
    assert find_overlaps([*pair, ToolText("pond_drain", "Drain the pond.")]) == []


def test_many_identical_descriptions_make_one_group():
    tools = [ToolText(f"tool_{index}", "Water  the\nbed." if index % 2 else "water the bed") for index in range(300)]
    assert [(overlap.members, overlap.score) for overlap in find_overlaps(tools)] == [(tuple(range(300)), 1.0)]


@pytest.mark.parametrize("text", ["", " \n"])
def test_blank_descriptions_do_not_overlap(text):
    assert find_overlaps([ToolText("get_bed", text), ToolText("fetch_bed", text)]) == []


def test_one_duplicate_is_found_among_a_thousand_templated_tools():
    verbs = ["search", "get", "create", "update", "delete", "list", "validate", "convert", "compare", "archive"]
    nouns = ["seed", "bed", "hose", "pump", "shed", "tree", "pond", "fence", "gate", "path"]
    areas = ["north", "south", "east", "west", "orchard", "meadow", "kitchen", "rose", "herb", "rock"]
    tools = [
        ToolText(f"{verb}_{area}_{noun}", f"{verb.title()} the {noun} records kept by the {area} team.")
        for verb in verbs
        for noun in nouns
        for area in areas
    ]
    original = [tool.name for tool in tools].index("delete_rose_pump")
    tools.append(ToolText("remove_rose_pump", "Removes pump records that are kept by the rose team."))
    assert [overlap.members for overlap in find_overlaps(tools)] == [(original, 1000)]


def test_any_text_gives_scores_between_the_floor_and_one():
    generator = random.Random(0)
    pieces = ["get", "list", "of", "to", "or", "all", "a", "_", "2", ".", "[x]", "é", "天", "\ud800", "\n", "Bed", "s"]

    def text(separator):
        return separator.join(generator.choices(pieces, k=generator.randrange(5)))

    catalogs = [[ToolText(text("_"), text(" ")) for _ in range(8)] for _ in range(200)]
    scores = [overlap.score for tools in catalogs for overlap in find_overlaps(tools, 0.3)]
    assert scores
    assert all(0.3 <= value <= 1 for value in scores)


def test_the_approximate_search_finds_the_pairs_that_the_exact_one_does():
    generator = np.random.default_rng(0)
    originals = generator.normal(size=(300, 64))
    vectors = np.vstack([originals, originals[:40] + generator.normal(scale=0.1, size=(40, 64))])
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    planted = {(row, 300 + row) for row in range(40)}
    assert set(close_pairs(vectors, 0.9)) == planted
    assert set(close_pairs(vectors, 0.9, exact_limit=10)) == planted


@pytest.mark.parametrize(
    "banner",
    [
        "**DEPRECATED: use plan_garden instead.** ",
        "\u26a0\ufe0f Warning: this costs credits. Ask first.\n\n",
        "Requires a paid account with the vendor. ",
        "Part of the garden toolkit\n",
    ],
)
def test_a_shared_banner_neither_makes_nor_hides_an_overlap(banner):
    assert not score(f"garden_info|{banner}Show the soil type of a bed.|garden_details|{banner}List the paid invoices.")
    same = f"get_weather|{banner}Get the weather for a city.|fetch_weather|{banner}Fetch weather for one city."
    assert score(same, ("query",)) >= THRESHOLD
