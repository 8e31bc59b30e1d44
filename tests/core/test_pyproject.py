import pytest

from toollint.core.pyproject import requirement_name


@pytest.mark.parametrize("line", ["my-tool", " My_Tool[cli]>=2", "my.tool @ file:///x.whl", "my__tool; os_name=='nt'"])
def test_each_spelling_of_a_requirement_gives_one_name(line):
    assert requirement_name(line) == "my-tool"
