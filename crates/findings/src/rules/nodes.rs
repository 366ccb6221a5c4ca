//! The files in `/dev` through which a driver reaches its GPU.

use super::prelude::*;

/// Groups that give more than a GPU. A report that names one of these gets no command.
const POWERFUL_GROUPS: [&str; 10] =
    ["adm", "admin", "disk", "docker", "kmem", "lxd", "root", "shadow", "sudo", "wheel"];

/// What Linux shows in a user namespace for a group that has no number there.
const UNMAPPED_GROUP: u32 = 65_534;

pub fn drafts(case: &Case) -> Vec<Draft> {
    let nodes = case.host.device_nodes.iter();
    let closed: Vec<&DeviceNode> =
        nodes.filter(|node| !node.accessible || node.error.is_some()).collect();
    let alike = closed.chunk_by(|a, b| (a.gid, &a.mode, &a.error) == (b.gid, &b.mode, &b.error));
    alike.map(|nodes| closed_nodes(case, nodes)).collect()
}

/// The maker whose driver alone uses this node. A render node belongs to one GPU, of any maker.
fn maker_of(node: &DeviceNode) -> Option<Maker> {
    known::DRIVERS.iter().find(|driver| driver.uses_node(&node.path))?.maker
}

/// Whether the GPU would have a device, or at least be a step nearer to one, if the node were open.
fn is_held_back(case: &Case, gpu: &Gpu, node: &DeviceNode) -> bool {
    let has_driver = case.drivers().any(|(_, driver)| case.could_serve(driver, gpu));
    if let Some(maker) = maker_of(node) {
        return gpu.maker() == Some(maker) && (has_driver || case.severity_of_losing(gpu) != Note);
    }
    let is_its_node = gpu.node.as_ref().is_none_or(|path| *path == node.path);
    // NVIDIA's driver does not use render nodes, and an idle Rusticl is often there by chance.
    let is_wanted = case.makers_driver(gpu).is_some() || case.severity_of_losing(gpu) != Note;
    is_its_node && has_driver && is_wanted && !gpu.is_held_by(&["nvidia"])
}

fn closed_nodes(case: &Case, nodes: &[&DeviceNode]) -> Draft {
    let (first, paths) = (nodes[0], join(nodes.iter().map(|node| &node.path), ", "));
    let holds_back = |gpu: &Gpu| nodes.iter().any(|node| is_held_back(case, gpu, node));
    let gpus = case.gaps_of_gpus(holds_back);
    let is_starved = |driver: &Driver| match case.known(driver).and_then(|known| known.maker) {
        Some(maker) if case.host.gpus.is_empty() => {
            nodes.iter().any(|node| maker_of(node) == Some(maker))
        }
        _ => case.unserved_gpus().any(|(_, gpu)| case.could_serve(driver, gpu) && holds_back(gpu)),
    };
    let starved: Vec<Gap> = case
        .idle_drivers()
        .filter(|(_, driver)| is_starved(driver))
        .map(|(index, _)| Gap::Driver(index))
        .collect();
    let may_all = first.mode.ends_with(['6', '7']);
    let has_a_share = nodes.iter().any(|node| match maker_of(node) {
        Some(maker) => case.has_gpu_device_of(maker),
        None => case.gpu_devices().next().is_some(),
    });
    let is_harmless = (gpus.is_empty() && starved.is_empty()) || (may_all && has_a_share);
    let severity = if is_harmless { Note } else { Error };
    let draft = |message: String| {
        Draft::seen(ids::NODE_DENIED, severity, message)
            .explains(gpus.clone())
            .explains(starved.clone())
            .quiet()
    };

    if let Some(error) = &first.error {
        return draft(format!("The permissions allow {paths}, but opening fails: {error}.")).fix(
            "The kernel's driver or a security policy refuses it. In a container, pass the node with --device and not as a volume.",
        );
    }
    if may_all {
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
    draft.remedy(open_up(case, nodes))
}

fn open_up(case: &Case, nodes: &[&DeviceNode]) -> Remedy {
    let (first, shell) = (nodes[0], case.shell);
    let group_may = first.mode.chars().nth_back(1).is_some_and(|digit| digit >= '6');
    if first.gid == 0 || !group_may {
        let command = shell
            .as_root(&format!("chmod a+rw {}", join(nodes.iter().map(|node| &node.path), " ")));
        return Remedy::new(
            "No ordinary group may use it. Open it to all until the next restart, and repair the driver's udev rules.",
            nodes.iter().all(|node| DeviceNode::is_gpu_path(&node.path)).then_some(command),
        );
    }
    let gid = first.gid;
    let name = match &first.group {
        _ if gid == UNMAPPED_GROUP => {
            let advice = "The node's real group is not mapped into this container, as in a rootless \
                one. Start it with your own groups, which Podman does with --group-add keep-groups.";
            return Remedy::new(advice, None);
        }
        _ if case.host.sandbox == Some(Sandbox::Container) => {
            return Remedy::new(format!("Start this container with --group-add {gid}."), None);
        }
        // A cluster's groups are not in `/etc/group`, and neither are the host's in a container.
        None => {
            let advice = format!("Join the group {gid}, then log in again.");
            return Remedy::new(format!("{advice} In a container, use --group-add {gid}."), None);
        }
        Some(name) => name,
    };
    let command = shell.as_root(&format!("usermod -aG {} \"$(id -un)\"", shell.quote(name)));
    let is_plain = name.chars().all(|c| c.is_ascii_alphabetic() || "_-".contains(c))
        && !POWERFUL_GROUPS.contains(&&**name);
    Remedy::new(format!("Join the group {name}, then log in again."), is_plain.then_some(command))
}
