"""Containers, clusters and virtual machines."""

from decision_guards.evidence.shell.tables.rows import destroys, disrupts, each, exposes, reads, regular, runs, writes

DOCKER = "docker|podman|nerdctl"
COMPOSE = "docker-compose|podman-compose|process-compose|sail"
KUBECTL = "kubectl|oc|k"

RULES = (
    destroys(
        "deletes the volumes or images along with the containers",
        f"{DOCKER} compose down -v|--volumes|--rmi",
        f"{COMPOSE} down -v|--volumes|--rmi",
        f"{DOCKER} compose up -V|--renew-anon-volumes",
        verbs="delete down",
    ),
    exposes(
        "gives a container the run of the host",
        f"{DOCKER} run|create --privileged|--pid=host|-v=/:*|--volume=/:*",
        verbs="privileged",
    ),
    reads(f"{DOCKER}|{COMPOSE} ps|images|logs|inspect|info|version|top|port|history|diff", f"{DOCKER} compose ps|logs"),
    # A project's own stack comes back with `up`, data and all.
    writes(f"{DOCKER} compose down|stop|up", f"{COMPOSE} down|stop|up", f"{DOCKER} builder|buildx prune"),
    runs(f"{DOCKER}|{COMPOSE} run|exec|build|pull|push|tag|cp|start|restart|login", f"{DOCKER} compose run|exec|build"),
    destroys("deletes and recreates what it replaces", f"{KUBECTL} replace|apply --force", verbs="replace force"),
    destroys("deletes whatever the manifests leave out", f"{KUBECTL} apply --prune", verbs="prune delete"),
    disrupts(
        "takes workloads out of service",
        f"{KUBECTL} scale --replicas=0",
        f"{KUBECTL} ... drain|cordon",
        f"{KUBECTL} taint +*:NoExecute",
        f"{DOCKER} service scale +*=0",
        f"{DOCKER} swarm init --force-new-cluster",
        f'{KUBECTL} patch +*"replicas":0*|*"replicas":[!0-9]0*',
        f"{DOCKER} pause",
        "crictl stopp",
        "vim-cmd +*/power.off|*/power.reset|*/power.shutdown|*/power.reboot|*maintenance_mode_enter",
        "esxcli system maintenanceMode set +true",
        "govc vm.power -off|-reset|-s|-r|-suspend",
        "nomad job scale +0",
        "k3s-killall.sh|rke2-killall.sh",
        verbs="scale stop drain",
    ),
    destroys("lets a deletion skip its safeguards", f"{KUBECTL} patch +*finalizers*null*|*finalizers*[[][]]*"),
    destroys("puts an earlier release in place of this one", f"{KUBECTL} rollout undo", verbs="rollback undo revert"),
    destroys("deletes what is deployed", "crictl rmp", "tilt down", "helm del|un"),
    exposes("grants full control of the cluster", f"{KUBECTL} create --clusterrole=cluster-admin"),
    reads(f"{KUBECTL} get secret|secrets", reveals="the cluster's secrets"),
    reads(
        f"{KUBECTL} get|describe|logs|top|explain|version|api-resources|cluster-info|events", f"{KUBECTL} auth can-i"
    ),
    writes(f"{KUBECTL} apply|create|label|annotate|patch|set|scale|rollout|expose|uncordon|cp|port-forward|wait"),
    destroys(
        "deletes a virtual machine or its state",
        "virsh undefine|snapshot-revert",
        "vboxmanage unregistervm",
        "wsl --unregister",
        "qemu-img snapshot -d|-a",
        "vboxmanage snapshot * restore*",
        "vim-cmd +*/destroy|*/unregister|*/snapshot.re*",
        "prlctl snapshot-switch",
        "govc snapshot.revert",
        "qmrestore|pct --force",
        "lxc|incus|multipass restore|rebuild",
        "virt-resize",
        "virt-format|virt-sysprep !--list-operations",
    ),
    regular(each(f"{DOCKER} {COMPOSE} {KUBECTL} helm crictl minikube kind k3d kubeadm argocd flux nomad")),
    writes("vagrant global-status"),
    regular(each("vagrant virsh lxc incus multipass vboxmanage")),
)
