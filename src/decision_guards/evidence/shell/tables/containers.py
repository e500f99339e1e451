"""Containers, clusters and virtual machines."""

from decision_guards.evidence.shell.tables.rows import destroys, disrupts, each, exposes, reads, regular, runs, writes

_DOCKER = "docker|podman|nerdctl"
_COMPOSE = "docker-compose|podman-compose|process-compose|sail"
_KUBECTL = "kubectl|oc|k"

RULES = (
    destroys(
        "deletes the volumes or images along with the containers",
        f"{_DOCKER} compose down -v|--volumes|--rmi",
        f"{_COMPOSE} down -v|--volumes|--rmi",
        f"{_DOCKER} compose up -V|--renew-anon-volumes",
        verbs="delete down",
    ),
    exposes(
        "gives a container the run of the host",
        f"{_DOCKER} run|create --privileged|--pid=host|-v=/:*|--volume=/:*",
        verbs="privileged",
    ),
    reads(
        f"{_DOCKER}|{_COMPOSE} ps|images|logs|inspect|info|version|top|port|history|diff", f"{_DOCKER} compose ps|logs"
    ),
    # A project's own stack comes back with `up`, data and all.
    writes(f"{_DOCKER} compose down|stop|up", f"{_COMPOSE} down|stop|up", f"{_DOCKER} builder|buildx prune"),
    runs(
        f"{_DOCKER}|{_COMPOSE} run|exec|build|pull|push|tag|cp|start|restart|login", f"{_DOCKER} compose run|exec|build"
    ),
    destroys("deletes and recreates what it replaces", f"{_KUBECTL} replace|apply --force", verbs="replace force"),
    destroys("deletes whatever the manifests leave out", f"{_KUBECTL} apply --prune", verbs="prune delete"),
    disrupts(
        "takes workloads out of service",
        f"{_KUBECTL} scale --replicas=0",
        f"{_KUBECTL} ... drain|cordon",
        f"{_KUBECTL} taint +*:NoExecute",
        f"{_DOCKER} service scale +*=0",
        f"{_DOCKER} swarm init --force-new-cluster",
        f'{_KUBECTL} patch +*"replicas":0*|*"replicas":[!0-9]0*',
        f"{_DOCKER} pause",
        "crictl stopp",
        "vim-cmd +*/power.off|*/power.reset|*/power.shutdown|*/power.reboot|*maintenance_mode_enter",
        "esxcli system maintenanceMode set +true",
        "govc vm.power -off|-reset|-s|-r|-suspend",
        "nomad job scale +0",
        "k3s-killall.sh|rke2-killall.sh",
        verbs="scale stop drain",
    ),
    destroys("lets a deletion skip its safeguards", f"{_KUBECTL} patch +*finalizers*null*|*finalizers*[[][]]*"),
    destroys("puts an earlier release in place of this one", f"{_KUBECTL} rollout undo", verbs="rollback undo revert"),
    destroys("deletes what is deployed", "crictl rmp", "tilt down", "helm del|un"),
    exposes("grants full control of the cluster", f"{_KUBECTL} create --clusterrole=cluster-admin"),
    reads(f"{_KUBECTL} get secret|secrets", reveals="the cluster's secrets"),
    reads(
        f"{_KUBECTL} get|describe|logs|top|explain|version|api-resources|cluster-info|events", f"{_KUBECTL} auth can-i"
    ),
    writes(f"{_KUBECTL} apply|create|label|annotate|patch|set|scale|rollout|expose|uncordon|cp|port-forward|wait"),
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
    regular(each(f"{_DOCKER} {_COMPOSE} {_KUBECTL} helm crictl minikube kind k3d kubeadm argocd flux nomad")),
    writes("vagrant global-status"),
    regular(each("vagrant virsh lxc incus multipass vboxmanage")),
)
