import pytest

from pi_app.settings import Broker


@pytest.mark.parametrize(
    ("url", "broker"),
    [
        ("mqtt://hall.local", Broker("hall.local")),
        (" MQTT://Hall.local/ \n", Broker("hall.local")),
        ("10.0.0.2:1900", Broker("10.0.0.2", 1900)),
        ("mqtts://[::1]", Broker("::1", 8883, tls=True)),
        ("mqtt://ann:p%40ss@hall", Broker("hall", user="ann", password="p@ss")),
        ("mqtt://ann:a@b/c?d#e:f@hall", Broker("hall", user="ann", password="a@b/c?d#e:f")),
        ("mqtt://hall/club/dice?discovery=off", Broker("hall", prefix="club/dice", discovery=None)),
        ("mqtt://hall?discovery=ha", Broker("hall", discovery="ha")),
    ],
)
def test_a_url_says_all_about_a_broker(url, broker):
    assert Broker.parse(url) == broker


@pytest.mark.parametrize(
    ("url", "why"),
    [
        ("http://ann:sesame@hall", "must start with"),
        ("mqtt://ann:sesame", "host and port"),
        ("mqtt://ann:sesame@", "host and port"),
        ("mqtt://ann:sesame@a hall", "host and port"),
        ("mqtt://ann:sesame@a..b", "host and port"),
        ("mqtt://ann:sesame@hall:0", "host and port"),
        ("mqtt://ann:sesame@hall:99999", "host and port"),
        ("mqtt://ann:sesame@hall/a/#", "topic prefix"),
        ("mqtt://ann:sesame@hall/+", "topic prefix"),
        ("mqtt://hall?password=sesame", "only the options"),
        ("mqtt://ann:sesame@hall?ca=a.pem", "is for TLS"),
        ("mqtts://ann:sesame@hall?ca=missing.pem", "No such file"),
        (f"mqtts://ann:sesame@hall?ca={__file__}", "not PEM"),
    ],
)
def test_a_wrong_url_is_explained_without_its_password(url, why):
    with pytest.raises(ValueError, match=why) as refusal:
        Broker.parse(url)
    assert "sesame" not in str(refusal.value)


def test_a_broker_prints_without_its_password():
    broker = Broker.parse("mqtts://ann:sesame@hall")
    assert str(broker) == "hall:8883" and "sesame" not in repr(broker)
