# Make the key with `canary key add prometheus --role metrics`, and put it in canary.key. Listeners
# face the internet, so send them no key that can do more.
rule_files: [rules.yml]
scrape_configs:
  - job_name: canary
    scheme: https
    tls_config: {ca_file: canary-ca.pem}  # leave this out if the certificates are public ones
    authorization: {credentials_file: canary.key}
    static_configs:
      - targets: ["api.canary.example.com:8470"]  # each correlator, and each listener with an API
