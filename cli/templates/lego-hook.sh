#!/bin/sh
# Written by `canary acme renew`, for lego's exec provider.
exec "$CANARY_PROGRAM" acme "$1" --config "$CANARY_CONFIG" -- "$2" "$3"
