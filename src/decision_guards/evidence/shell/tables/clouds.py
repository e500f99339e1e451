"""Clouds, hosting and infrastructure as code. Most of their commands say what they do, so `grammar` reads them."""

from decision_guards.evidence.shell.tables.rows import destroys, disrupts, each, exposes, reads, regular, runs, writes

_TERRAFORM = "terraform|tofu|terragrunt"

RULES = (
    runs(f"{_TERRAFORM} plan|init|fmt|validate|import", "pulumi preview"),
    destroys(
        "changes or destroys infrastructure with nobody looking at the plan",
        f"{_TERRAFORM} ... apply -auto-approve|--auto-approve|-destroy|-replace",
        verbs="apply",
    ),
    destroys(
        "overwrites the record of what is deployed",
        f"{_TERRAFORM} state push|mv",
        f"{_TERRAFORM} force-unlock|taint",
        verbs="unlock taint move",
    ),
    destroys(
        "deletes stored data or resources",
        "aws kms schedule-key-deletion",
        "aws organizations|account close-account|leave-organization",
        "az deployment ... create --mode=Complete|--mode=complete",
        "gcloud storage rsync --delete-unmatched-destination-objects",
        "pulumi down",
        "gcloud pubsub subscriptions seek",
        "pulumi up --replace|--target-replace",
        "aws s3 mv +s3://* --recursive",
        "aws s3api put-bucket-versioning +*Suspended*",
        "aws rds modify-* --backup-retention-period=0",
        "gcloud|az|doctl ... restore|restore-backup --restore-instance|--image-id",
        "heroku addons:detach|pg:backups:restore|pg:copy",
    ),
    disrupts(
        "takes a service offline",
        "aws ... update-*|set-* --desired-count=0|--desired-capacity=0|--max-size=0",
        "aws iam update-* --status=Inactive",
        "aws lambda put-function-concurrency --reserved-concurrent-executions=0",
        "gcloud|az|eksctl|doctl ... resize|scale|update --size=0|--num-nodes=0|--node-count=0|--nodes=0",
        "gcloud billing projects unlink",
        "az vm redeploy",
        "eksctl scale -N=0",
        "heroku ps:scale|scale +*=0",
        "heroku maintenance:on",
        "fly|flyctl scale count 0",
        "vault operator seal|step-down",
        "vault secrets|auth|audit disable",
        verbs="stop scale disable",
    ),
    exposes(
        "opens a resource to everyone, or grants full control",
        "aws --acl=public-read*|--cidr=0.0.0.0/0|--policy-arn=*AdministratorAccess",
        "gcloud|gsutil +*allUsers*|*allAuthenticatedUsers*|--role=roles/owner !remove-*|-d",
        "az role assignment create --role=Owner",
        verbs="grant public open",
    ),
    reads(
        "aws secretsmanager get-secret-value",
        "vault kv get",
        "vault read",
        "gcloud secrets versions access",
        reveals="stored secrets",
    ),
    writes("aws s3 cp|sync|mb !--delete", "gcloud|az config|auth", "az account clear"),
    regular(
        each(f"""{_TERRAFORM} aws az gcloud gsutil bq oci doctl hcloud linode-cli openstack eksctl pulumi cdk sam
        serverless heroku fly flyctl vercel netlify wrangler firebase supabase railway vault consul s3cmd""")
    ),
)
