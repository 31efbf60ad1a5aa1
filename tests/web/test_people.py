"""A person stays one person, across devices, spellings and games."""

from tests.web.support import play, running
from tests.web.test_playing import SHORT, names


def past_games(site, device):
    return [each["id"] for each in site.request("/api/mine", token=device.token)[1]["results"]]


def test_past_games_move_with_a_seat_and_its_key_lasts_until_it_is_used(site):
    ann, raj = play(site.table("Ann", "Raj", **SHORT))
    phone = site.visit(ann.code).do("claim", face=1)
    key = raj.caught_up().table["key"]
    phone.do("claim", face=1).do("claim", face=1, key=key)
    assert past_games(site, phone) == [ann.table["record"]]


def test_a_seats_key_outlasts_a_restart(tmp_path):
    with running(tmp_path) as site:
        ann, raj = site.table("Ann", "Raj")
        phone = site.visit(ann.code).do("claim", face=1)
        key = raj.caught_up().table["key"]
    with running(tmp_path) as site:
        phone = site.visit(ann.code, phone.token).do("claim", face=1)
        assert phone.do("claim", face=1, key=key).table["you"] == 1


def test_an_opener_who_stood_up_gets_the_table_back_by_its_key(site):
    mum, kid = site.table("Mum", "Kid", deal=False)
    phone = site.visit(mum.code)
    assert "no seat" in phone.refusal("claim", face=None)
    mum.do("vacate", face=0)
    assert "not the key to the table" in phone.do("claim", face=None).refusal(
        "claim", face=None, key=""
    )
    key = mum.caught_up().table["key"]
    assert key not in "".join(kid.caught_up().heard + phone.heard)
    assert phone.do("claim", face=None, key=key).table["is_opener"]
    assert not mum.caught_up().table["is_host"]


def test_a_name_in_other_capitals_keeps_its_row_on_the_pad(site):
    ann, sam = play(site.table("Ann", "Sam", **SHORT))
    ann.do("gather")
    sam.do("vacate", face=1).do("sit", name="sam")
    play([ann.caught_up().do("deal", turn=ann.table["turn"]), sam])
    assert {name: row["games"] for name, row in ann.table["scores"].items()} == {"Ann": 2, "Sam": 2}


def test_someone_who_waits_can_leave_or_be_removed(site):
    ann, raj = site.table("Ann", "Raj")
    kim, lee = (site.visit(ann.code).do("sit", name=name) for name in ("Kim", "Lee"))
    for other in raj, lee:
        assert other.refusal("dismiss", name="Kim") == "Only the host can do that."
    assert kim.do("dismiss", name="Kim").table["waiting"] == ["Lee"]
    assert ann.do("dismiss", name="Lee").table["waiting"] == []


def test_someone_who_waits_is_not_dealt_in_while_away(site):
    ann, raj = site.table("Ann", "Raj", **SHORT)
    kim = site.visit(ann.code).do("sit", name="Kim")
    play([ann, raj])
    kim.link.close()
    ann.until(lambda _: len(site.live[ann.code].viewers) == 2).do("deal", turn=ann.table["turn"])
    assert sorted(names(ann)) == ["Ann", "Raj"] and ann.table["waiting"] == ["Kim"]
    kim = site.visit(ann.code, kim.token)
    play([ann, raj])
    assert "Kim" in names(ann.do("deal", turn=ann.table["turn"]))


def test_nobody_else_is_host_before_the_first_deal(tmp_path):
    with running(tmp_path, host_away_seconds=0) as site:
        mum, kid = site.table("Mum", "Kid", deal=False)
        mum.link.close()
        kid.until(lambda table: table["seats"][0]["is_away"]).caught_up()
        assert kid.refusal("deal", turn=0) == "Only the host can do that."


def test_a_table_with_other_people_is_listed_before_games_against_bots(site):
    ann, _ = site.table("Ann", "Raj")
    alone = site.open(token=ann.token, against="memory")
    listed = site.request("/api/mine", token=ann.token)[1]["tables"]
    assert [each["code"] for each in listed] == [ann.code, alone.code]
