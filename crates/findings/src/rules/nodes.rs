//! The rule about device nodes that this process cannot open.
//!
//! A *node* is a file in `/dev` through which a driver reaches its GPU. Some nodes belong to one
//! maker's driver, such as `/dev/kfd` for AMD and `/dev/nvidia0` for NVIDIA. A *render node*, such
//! as `/dev/dri/renderD128`, belongs to one GPU of any maker. A driver that cannot open its node
//! usually just lists no device. The usual reason is that the user is not in the node's group.

use super::prelude::*;

/// Groups that grant far more than access to a GPU. A report may come from a stranger, so there is
/// never a command to join one of these.
const POWERFUL_GROUPS: [&str; 10] =
    ["adm", "admin", "disk", "docker", "kmem", "lxd", "root", "shadow", "sudo", "wheel"];

/// The group id that Linux shows inside a user namespace for a group that is not mapped into it.
const UNMAPPED_GROUP: u32 = 65_534;

/// Makes one draft for each run of nodes that cannot be opened for the same reason.
pub fn drafts(case: &Case) -> Vec<Draft> {
    let nodes = case.host.device_nodes.iter();
    let closed: Vec<&DeviceNode> =
        nodes.filter(|node| !node.accessible || node.error.is_some()).collect();
    let alike = closed.chunk_by(|a, b| (a.gid, &a.mode, &a.error) == (b.gid, &b.mode, &b.error));
    alike.map(|nodes| closed_nodes(case, nodes)).collect()
}

/// The maker whose driver is the only user of this node. `None` for a render node.
fn maker_of(node: &DeviceNode) -> Option<Maker> {
    known::DRIVERS.iter().find(|driver| driver.uses_node(&node.path))?.maker
}

/// Whether the GPU would have a device, or at least be a step nearer to one, if the node were open.
fn is_held_back(case: &Case, gpu: &Gpu, node: &DeviceNode) -> bool {
    let has_driver = case.drivers().any(|(_, driver)| case.could_serve(driver, gpu));
    if let Some(maker) = maker_of(node) {
        return gpu.maker() == Some(maker)
            && (has_driver || case.severity_of_missing_gpu(gpu) != Note);
    }
    let is_its_node = gpu.node.as_ref().is_none_or(|path| *path == node.path);
    // NVIDIA's driver does not use render nodes. Mesa's Rusticl could serve most GPUs, but is often
    // installed by chance, so its presence does not show that anyone wants this GPU.
    let is_wanted = case.makers_driver(gpu).is_some() || case.severity_of_missing_gpu(gpu) != Note;
    is_its_node && has_driver && is_wanted && !gpu.is_bound_to(&["nvidia"])
}

/// Reports nodes that cannot be opened. All of `nodes` have the same group, mode and error.
///
/// This is an error if it keeps a GPU or a driver from having a device. It is a quiet note if
/// nothing needs the nodes, or if this process was given only some of the GPUs on purpose.
fn closed_nodes(case: &Case, nodes: &[&DeviceNode]) -> Draft {
    let first = nodes[0];
    let paths = join(nodes.iter().map(|node| &node.path), ", ");
    let holds_back = |gpu: &Gpu| nodes.iter().any(|node| is_held_back(case, gpu, node));
    let gpus = case.gaps_of_gpus(holds_back);
    let is_blocked = |driver: &Driver| match case.known_driver(driver).and_then(|known| known.maker)
    {
        // With no list of GPUs, a maker's own node is the only link to its driver.
        Some(maker) if case.host.gpus.is_empty() => {
            nodes.iter().any(|node| maker_of(node) == Some(maker))
        }
        _ => case.unserved_gpus().any(|(_, gpu)| case.could_serve(driver, gpu) && holds_back(gpu)),
    };
    let blocked_drivers: Vec<Gap> = case
        .idle_drivers()
        .filter(|(_, driver)| is_blocked(driver))
        .map(|(index, _)| Gap::Driver(index))
        .collect();
    // The last octal digit of the mode holds the permissions of all other users.
    let mode_allows_everyone = first.mode.ends_with(['6', '7']);
    let has_another_gpu = nodes.iter().any(|node| match maker_of(node) {
        Some(maker) => case.has_gpu_device_of(maker),
        None => case.gpu_devices().next().is_some(),
    });
    // Job schedulers and containers share out GPUs by denying nodes whose mode allows everyone.
    let is_rationed = mode_allows_everyone && has_another_gpu;
    let is_harmless = (gpus.is_empty() && blocked_drivers.is_empty()) || is_rationed;
    let severity = if is_harmless { Note } else { Error };
    let draft = |message: String| {
        Draft::observed(ids::NODE_DENIED, severity, message)
            .explains(gpus.clone())
            .explains(blocked_drivers.clone())
            .quiet()
    };

    if let Some(error) = &first.error {
        return draft(format!("The permissions allow {paths}, but opening fails: {error}.")).fix(
            "The kernel's driver or a security policy refuses it. In a container, pass the node with --device and not as a volume.",
        );
    }
    if mode_allows_everyone {
        let message = format!(
            "The mode of {paths} allows everyone, but a device cgroup or a security policy denies it to this process."
        );
        return draft(message).fix("Job schedulers and containers share out GPUs in this way. To get more, ask for them when the job starts.");
    }
    let group = first.group_name();
    let draft =
        draft(format!("This user may not open {paths} (group {group}, mode {}).", first.mode));
    if is_harmless {
        return draft.fix("Nothing is lost: no driver that is in use here needs it.");
    }
    draft.remedy(grant_access(case, nodes))
}

/// The remedy for nodes whose permissions shut this user out. That is normally to join the nodes'
/// group.
fn grant_access(case: &Case, nodes: &[&DeviceNode]) -> Remedy {
    let first = nodes[0];
    let shell = case.shell;
    let mode_allows_group = first.mode.chars().nth_back(1).is_some_and(|digit| digit >= '6');
    if first.gid == 0 || !mode_allows_group {
        let command = shell
            .as_root(&format!("chmod a+rw {}", join(nodes.iter().map(|node| &node.path), " ")));
        return Remedy::new(
            "No ordinary group may use it. Open it to all until the next restart, and repair the driver's udev rules.",
            nodes.iter().all(|node| DeviceNode::is_gpu_path(&node.path)).then_some(command),
        );
    }
    let gid = first.gid;
    if gid == UNMAPPED_GROUP {
        let advice = "The node's real group is not mapped into this container, as in a rootless \
            one. Start it with your own groups, which Podman does with --group-add keep-groups.";
        return Remedy::new(advice, None);
    }
    if case.host.sandbox == Some(Sandbox::Container) {
        return Remedy::new(format!("Start this container with --group-add {gid}."), None);
    }
    // The group has no name if it is not in `/etc/group`. That is so for a cluster's groups, and
    // for the host's groups inside a container.
    let Some(name) = &first.group else {
        let advice = format!("Join the group {gid}, then log in again.");
        return Remedy::new(format!("{advice} In a container, use --group-add {gid}."), None);
    };
    let command = shell.as_root(&format!("usermod -aG {} \"$(id -un)\"", shell.quote(name)));
    let is_plain = name.chars().all(|c| c.is_ascii_alphabetic() || "_-".contains(c))
        && !POWERFUL_GROUPS.contains(&&**name);
    Remedy::new(format!("Join the group {name}, then log in again."), is_plain.then_some(command))
}
