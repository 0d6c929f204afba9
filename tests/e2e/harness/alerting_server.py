"""A server with a mock webhook, for tests of incidents and their alerts."""

from .mocks import Webhook
from .server import Server
from .system import wait_for


class AlertingServer(Server):
    def __init__(self, world, **config):
        self.hook = Webhook(world)
        super().__init__(world, webhook=[{"url": self.hook.url}], **config)

    def await_alerts(self):
        """Returns once all that is stored has been looked at, and every alert taken."""
        waiting = (
            "SELECT (SELECT count(*) FROM runs WHERE has_news OR (stale AND barrier IS NOT NULL))"
            " + (SELECT count(*) FROM outbox)"
        )
        wait_for(lambda: self.sql(waiting) == "0")

    def alert_types(self, environment):
        """The types of that environment's alerts."""
        self.await_alerts()
        alerts = self.hook.alerts()
        return [one["type"] for one in alerts if one["data"]["environment"] == environment]

    def incidents(self, environment, *options):
        return self.lines("incident", "list", "--env", environment, *options)

    def await_incident(self, environment, **members):
        def found():
            return [one for one in self.incidents(environment) if members.items() <= one.items()]

        return wait_for(found, f"an incident with {members}")[0]
