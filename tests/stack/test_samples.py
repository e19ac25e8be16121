"""Every sample in infra/events does what its name says."""

from sign_event import authorise
from stacktools.samples import share_samples


def test_every_sample_event_is_accepted(office):
    stack, standins = office.stack, office.standins
    share, events = share_samples(standins, standins.url, standins.bill(0))
    variables = {
        "DOCKET_SLACK_SIGNING_SECRET": standins.settings["signing_secret"],
        "DOCKET_API_KEY": stack.docket("keys", "create", "samples").stdout,
    }

    def send(name):
        event = authorise(events.pop(name), variables)
        if "rawPath" in event:
            answer = stack.invoke("Ingress", event)
            assert 200 <= answer["statusCode"] < 300, (name, answer)
        else:
            assert stack.invoke("Worker", event) == {"batchItemFailures": []}, name
        stack.drain()

    send("job-uploads")
    assert "Acme Gas Ltd" in office.reply_to(share)["shown"]
    send("slack-upload")
    assert len(standins.replies(share)) == 1, "both samples are one upload"
    send("slack-button")
    assert stack.files("voided/")
    for name in list(events):
        send(name)
    assert stack.messages("DeadLetterQueueUrl") == 0
