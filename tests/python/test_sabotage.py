"""`make sabotage` is too slow for every run, so this keeps it from going stale."""

import sabotage


def test_every_mistake_still_has_its_place_in_the_source():
    written = "".join(sabotage.sabotaged_sources().values())
    assert len(sabotage.mistakes()) == 12
    for name in sabotage.mistakes():
        assert f'name == "{name}"' in written
