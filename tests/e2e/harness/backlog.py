"""Alerts that wait for a webhook, put straight into the database."""

import hashlib
import json


def webhook_id(url):
    return hashlib.sha256(f"{url} json".encode()).hexdigest()


def queue(webhook, kind, data, count=1):
    """SQL that queues `count` alerts, in any schema. In `data`, # stands for each one's number."""
    text = data if isinstance(data, str) else json.dumps({"summary": "Number #.", **data})
    return f"""
        INSERT INTO webhooks (id, seen_at) VALUES ('{webhook}', now()) ON CONFLICT DO NOTHING;
        WITH raised AS (
            INSERT INTO alerts (type, data)
            SELECT '{kind}', replace('{text}', '#', number::text)::json
            FROM generate_series(1, {count}) number RETURNING id)
        INSERT INTO outbox (webhook, alert) SELECT '{webhook}', id FROM raised;"""
