"""Credentials that their issuer marks with a prefix. A test builds a token for each prefix, and look-alikes."""

from dataclasses import dataclass

ALNUM, WORD, HEX = "A-Za-z0-9", "A-Za-z0-9_-", "a-f0-9"
DOTTED, BASE64 = "A-Za-z0-9_.=-", "A-Za-z0-9+/=_-"


@dataclass(frozen=True, slots=True)
class Vendor:
    name: str
    prefixes: str
    """Separated by spaces."""
    shortest: int = 20
    """The least length after the prefix: below today's where the prefix is distinctive, as tokens get cut off."""
    alphabet: str = WORD


VENDORS = (
    # Code hosts, CI and package registries
    Vendor("github", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", 16),
    Vendor(
        "gitlab", "glpat- gldt- glrt- glptt- glcbt- glft- glsoat- glimt- glagent- gloas- glffct- GR1348941", 16, DOTTED
    ),
    Vendor("atlassian", "ATATT3 ATCTT3 ATBB BBDC-", 24, BASE64),
    Vendor("npm", "npm_", 30, ALNUM),
    Vendor("pypi", "pypi-Ag", 30),
    Vendor("rubygems", "rubygems_", 32, HEX),
    Vendor("nuget", "oy2", 43, "a-z0-9"),
    Vendor("crates", "cio", 32, ALNUM),
    Vendor("octopus", "API-", 26, "A-Z0-9"),
    Vendor("swarm", "SWMTKN-1-", 40),
    Vendor("clojars", "CLOJARS_", 40, ALNUM),
    Vendor("docker", "dckr_pat_ dckr_oat_"),
    Vendor("jfrog", "AKCp cmVmdGtuOj", 50, ALNUM),
    Vendor("circleci", "CCIPAT_ CCIPRJ_"),
    Vendor("buildkite", "bkua_ bkct_ bkaa_"),
    Vendor("sonar", "sqp_ squ_ sqa_", 40, HEX),
    Vendor("sourcegraph", "sgp_", 40),
    # Models and data for them
    Vendor("anthropic", "sk-ant-"),
    Vendor("openrouter", "sk-or-"),
    Vendor("openai", "sk-proj- sk-svcacct- sk-admin-"),
    Vendor("huggingface", "hf_ api_org_", 30, ALNUM),
    Vendor("groq", "gsk_", 40, ALNUM),
    Vendor("xai", "xai-", 40, ALNUM),
    Vendor("perplexity", "pplx-", 40, ALNUM),
    Vendor("replicate", "r8_", 30),
    Vendor("nvidia", "nvapi-", 40),
    Vendor("cerebras", "csk-", 40, ALNUM),
    Vendor("together", "tgp_v1_"),
    Vendor("langsmith", "lsv2_pt_ lsv2_sk_ ls__"),
    Vendor("pinecone", "pcsk_"),
    Vendor("tavily", "tvly-"),
    Vendor("llamacloud", "llx-", 40, ALNUM),
    Vendor("jina", "jina_", 50),
    Vendor("apify", "apify_api_"),
    Vendor("wandb", "wandb_v1_"),
    Vendor("firecrawl", "fc-", 32, HEX),
    Vendor("fireworks", "fw_", 22, ALNUM),
    Vendor("voyage", "pa-", 43),
    Vendor("e2b", "e2b_", 40, HEX),
    Vendor("daytona", "dtn_", 64, HEX),
    Vendor("runpod", "rpa_", 40, ALNUM),
    Vendor("databricks", "dapi dose", 32, HEX),
    # Clouds and hosting
    Vendor("aws", "AKIA ASIA ABIA ACCA", 16, "A-Z0-9"),
    Vendor("aws", "IQoJb3JpZ2lu FwoGZXIvYXdz FQoGZXIvYXdz ABSKQmVkcm9j bedrock-api-key-", 40, BASE64),
    Vendor("google", "AIza", 30),
    Vendor("google", "GOCSPX-"),
    Vendor("google", "ya29. 1//0 AQ.Ab8", 30, DOTTED),
    Vendor("alibaba", "LTAI", 16, ALNUM),
    Vendor("tencent", "AKID", 32, ALNUM),
    Vendor("yandex", "AQVN y0_Ag", 35),
    Vendor("digitalocean", "dop_v1_ doo_v1_ dor_v1_"),
    Vendor("heroku", "HRKU-"),
    Vendor("fly", "fo1_ fm1r_ fm1a_ fm2_", 40, BASE64),
    Vendor("netlify", "nfp_ nfc_ nfo_", 30, ALNUM),
    Vendor("vercel", "vcp_ vck_ vca_ vercel_blob_rw_", 24),
    Vendor("render", "rnd_", 24, ALNUM),
    Vendor("cloudflare", "cfut_ cfat_ cfk_", 40),
    Vendor("cloudflare", "eyJhIjoi", 110, BASE64),
    Vendor("trigger", "tr_dev_ tr_prod_ tr_stg_", 20, ALNUM),
    Vendor("pulumi", "pul-", 40, HEX),
    Vendor("tailscale", "tskey-"),
    Vendor("supabase", "sbp_ sb_secret_"),
    Vendor("planetscale", "pscale_tkn_ pscale_pw_ pscale_oauth_", 20, DOTTED),
    Vendor("neon", "npg_ napi_", 12, ALNUM),
    Vendor("aiven", "AVNS_", 14),
    Vendor("prefect", "pnu_ pnb_", 36, ALNUM),
    Vendor("openshift", "sha256~", 43),
    # Secret stores
    Vendor("vault", "hvs. hvb. hvr."),
    Vendor("doppler", "dp.pt. dp.st. dp.sa. dp.ct. dp.scim. dp.audit.", 30, DOTTED),
    Vendor("1password", "ops_eyJ", 40, BASE64),
    Vendor("age", "AGE-SECRET-KEY-1", 40, "A-Z0-9"),
    # Monitoring
    Vendor("grafana", "glc_ glsa_ eyJrIjoi", 30, BASE64),
    Vendor("sentry", "sntrys_ sntryu_", 30, BASE64),
    Vendor("newrelic", "NRAK- NRAA- NRII- NRIQ- NRRA-"),
    Vendor("dynatrace", "dt0c01. dt0s01. dt0s02.", 40, DOTTED),
    Vendor("honeycomb", "hcaik_ hcxik_ hcamk_", 50, ALNUM),
    Vendor("axiom", "xaat- xapt-", 32),
    Vendor("posthog", "phx_", 40, ALNUM),
    # Payments and shops. Publishable keys (pk_) are public.
    Vendor("stripe", "sk_live_ sk_test_ rk_live_ rk_test_ sk_prod_", 14),
    Vendor("webhook", "whsec_", 20, BASE64),
    Vendor("square", "sq0atp- sq0csp-"),
    Vendor("square", "EAAAl EAAAE", 59),
    Vendor("shopify", "shpat_ shpca_ shppa_ shpss_"),
    Vendor("braintree", "access_token$production$", 30, "a-z0-9$"),
    Vendor("plaid", "access-production- access-sandbox- access-development-", 36, "a-f0-9-"),
    Vendor("flutterwave", "FLWSECK- FLWSECK_TEST-"),
    Vendor("shippo", "shippo_live_ shippo_test_"),
    Vendor("easypost", "EZAK EZTK", 50, ALNUM),
    Vendor("duffel", "duffel_live_ duffel_test_"),
    # Messages and office work
    Vendor("slack", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxo- xoxc- xoxe- xoxe.xoxp- xoxe.xoxb- xapp-", 16),
    Vendor("slack", "xoxd-", 30, "A-Za-z0-9%+/="),
    Vendor("sendgrid", "SG.", 50, DOTTED),
    Vendor("mailersend", "mlsn.", 60, HEX),
    Vendor("twilio", "SK", 32, HEX),
    Vendor("mailgun", "key-", 32, "a-z0-9"),
    Vendor("brevo", "xkeysib- xsmtpsib-"),
    Vendor("facebook", "EAA", 80, ALNUM),
    Vendor("notion", "ntn_ secret_", 40, ALNUM),
    Vendor("linear", "lin_api_ lin_oauth_"),
    Vendor("figma", "figd_ figu_"),
    Vendor("postman", "PMAK-"),
    Vendor("hubspot", "pat-na1- pat-na2- pat-eu1-"),
    Vendor("dropbox", "sl.", 100, DOTTED),
    Vendor("typeform", "tfp_", 40),
    Vendor("contentful", "CFPAT-"),
    Vendor("zuplo", "zpka_", 32),
    Vendor("lichess", "lip_", 20, ALNUM),
    Vendor("readme", "rdme_", 40),
    Vendor("mapbox", "sk.eyJ", 40, DOTTED),
    Vendor("adobe", "p8e-", 32),
    # Shared by many issuers
    Vendor("api", "sk-", 20),
)
