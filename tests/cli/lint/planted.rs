//! Tests each rule of `clprobe lint`, by editing a report that breaks no rule.
//!
//! Some edits plant a violation that the rule must find. Others make a borderline case about which
//! the rule must stay silent. Every rule needs at least one violation here, or the test fails.

use serde_json::{Value, json};

use super::{rules, sound_report};
use crate::support::Machine;

/// Each case is a rule, the severity that the rule must give, and the edits to make. The severity
/// `none` means that the rule must stay silent. `; ` separates the edits.
///
/// | Edit | Effect |
/// |---|---|
/// | `key=JSON` | Sets an answer |
/// | `key+name` | Adds a name to a list |
/// | `key-name` | Removes a name from a list |
/// | `key?` | Removes an answer |
///
/// A key is the device's, unless it begins with `platform.`.
#[rustfmt::skip]
const CASES: &[(&str, &str, &str)] = &[
    ("query-fails", "error", r#"name?; errors={"name": {"error": "CL_INVALID_VALUE", "code": -30}}"#),
    ("query-fails", "warning", r#"id_intel?; errors={"id_intel": {"error": "CL_INVALID_VALUE", "code": -30}}"#),
    ("query-fails", "none", r#"errors={"warp_size_nv": {"error": "CL_INVALID_VALUE", "code": -30}}"#),
    ("query-fails", "none", r#"name?; errors={"name": {"error": "skipped"}}"#),
    ("answer-size", "error", r#"name?; errors={"name": {"error": "malformed"}}"#),
    ("version-string", "error", r#"version="OpenCL 3.1""#),
    ("version-string", "error", r#"platform.version="3.1 ""#),
    ("version-string", "error", r#"opencl_c_version="OpenCL 1.2 ""#),
    ("version-string", "none", r#"opencl_c_version=""; compiler_available=false"#),
    ("profile-string", "error", r#"platform.profile="FULL""#),
    ("numeric-version", "error", r#"numeric_version="3.0.0""#),
    ("numeric-version", "none", r#"numeric_version="3.1.9""#),
    ("numeric-version", "none", r#"version="OpenCL 2.0 "; numeric_version="0.0.17""#),
    ("versioned-list", "error", "extensions+cl_acme_more"),
    ("versioned-list", "error", "il_version-SPIR-V_1.4"),
    ("versioned-list", "error", "built_in_kernels+blur"),
    ("duplicate-name", "error", "extensions_with_version+cl_khr_fp64"),
    ("duplicate-name", "warning", "platform.extensions+cl_khr_fp64"),
    ("conformance-version", "error", r#"latest_conformance_version_passed="v2024-13-08-00""#),
    ("device-type", "error", "type+default"),
    ("device-type", "warning", r#"type+gpu; version="OpenCL 1.2 ""#),
    ("vendor-id", "warning", "vendor_id=16940800"),
    ("vendor-id", "none", "vendor_id=65542"),
    ("address-bits", "error", "address_bits=48"),
    ("work-item-sizes", "error", "max_work_item_dimensions=4"),
    ("sub-device-count", "error", "partition_max_sub_devices=4096"),
    ("root-device", "error", "reference_count=2"),
    ("root-device", "error", r#"parent_device="0:0""#),
    ("node-mask", "error", "luid_valid=true; node_mask=3"),
    ("node-mask", "none", "node_mask=3"),
    ("minimum-work-item-sizes", "error", "max_work_item_sizes=[1, 0, 1]"),
    ("minimum-local-memory", "warning", r#"local_mem_size=16384; version="OpenCL 1.0 ""#),
    ("minimum-local-memory", "none", r#"local_mem_size=1024; profile="EMBEDDED_PROFILE""#),
    ("minimum-local-memory", "none", "local_mem_size=1024; profile?"),
    ("minimum-local-memory", "none", r#"local_mem_size=0; type=["custom"]"#),
    ("minimum-buffer-alignment", "none", r#"mem_base_addr_align=512; profile="EMBEDDED_PROFILE""#),
    ("minimum-buffer-alignment", "error", r#"mem_base_addr_align=512; profile="EMBEDDED_PROFILE"; extensions+cles_khr_int64"#),
    ("minimum-image3d-width", "none", r#"profile="EMBEDDED_PROFILE"; image3d_max_width=0; image3d_max_height=0; image3d_max_depth=0"#),
    ("minimum-image3d-width", "error", r#"profile="EMBEDDED_PROFILE"; image3d_max_width=0"#),
    ("minimum-samplers", "none", "image_support=false; max_samplers=0"),
    ("minimum-named-barriers", "error", "extensions+cl_khr_subgroup_named_barrier; max_named_barrier_count_khr=7"),
    ("minimum-atomic-counters", "error", "extensions+cl_ext_atomic_counters_32; max_atomic_counters_ext=7"),
    ("limit-without-feature", "error", "pipe_support=false"),
    ("limit-without-feature", "warning", r#"image_support=false; version="OpenCL 1.2 ""#),
    ("single-precision", "error", "single_fp_config-inf_nan"),
    ("single-precision", "none", r#"single_fp_config=["round_to_zero"]; profile="EMBEDDED_PROFILE""#),
    ("single-precision", "error", r#"single_fp_config=["fma"]; profile="EMBEDDED_PROFILE""#),
    ("double-precision", "error", "double_fp_config-denorm"),
    ("double-precision", "none", "double_fp_config-round_to_zero"),
    ("double-precision", "error", r#"double_fp_config-round_to_zero; version="OpenCL 1.2 ""#),
    ("half-precision", "error", "half_fp_config-inf_nan"),
    ("runs-kernels", "error", "execution_capabilities-kernel"),
    ("queue-properties", "error", "queue_properties-profiling_enable"),
    ("queue-properties", "error", "queue_on_device_properties=[]"),
    ("queue-properties", "error", "device_enqueue_capabilities=[]"),
    ("queue-properties", "error", "command_buffer_supported_queue_properties_khr=[]"),
    ("atomic-capabilities", "error", "atomic_fence_capabilities-order_acq_rel"),
    ("atomic-capabilities", "error", "atomic_memory_capabilities-scope_device"),
    ("atomic-capabilities", "none", "atomic_fence_capabilities-scope_work_item"),
    ("compiler-and-linker", "error", "compiler_available=false"),
    ("compiler-and-linker", "error", r#"linker_available=false; profile="EMBEDDED_PROFILE""#),
    ("local-memory-type", "error", r#"local_mem_type="none""#),
    ("dot-product-capabilities", "error", "integer_dot_product_capabilities-input_4x8bit_packed"),
    ("dot-product-capabilities", "error", r#"integer_dot_product_capabilities-input_4x8bit; extensions_with_version=[{"name": "cl_khr_integer_dot_product", "version": "2.0.0"}]"#),
    ("required-extension", "error", "extensions-cl_khr_byte_addressable_store"),
    ("required-extension", "error", "extensions-cl_khr_subgroup_rotate"),
    ("required-extension", "error", r#"extensions-cl_khr_depth_images; version="OpenCL 2.0 ""#),
    ("required-extension", "none", "extensions-cl_khr_depth_images"),
    ("required-feature", "error", r#"svm_capabilities=[]; version="OpenCL 2.0 ""#),
    ("required-feature", "error", "max_num_sub_groups=0"),
    ("required-feature", "none", r#"max_num_sub_groups=0; version="OpenCL 3.0 ""#),
    ("required-host-timer", "error", r#"platform.host_timer_resolution=0; platform.version="OpenCL 2.1 ""#),
    ("required-spirv", "error", "il_version-SPIR-V_1.4"),
    ("required-spirv", "none", r#"il_version-SPIR-V_1.4; version="OpenCL 2.2 ""#),
    ("language-version", "error", r#"opencl_c_version="OpenCL C 1.1 ""#),
    ("language-version", "error", "opencl_c_features-__opencl_c_pipes"),
    ("language-version-list", "error", r#"opencl_c_all_versions=[{"name": "OpenCL C", "version": "3.1.0"}]"#),
    ("feature-macro", "error", "opencl_c_features-__opencl_c_images"),
    ("feature-macro", "error", "work_group_collective_functions_support=false"),
    ("feature-macro", "error", "kernel_clock_capabilities_khr+device"),
    ("feature-macro", "error", r#"version="OpenCL 3.0 "; extensions-cl_khr_integer_dot_product"#),
    ("feature-dependency", "error", "generic_address_space_support=false"),
    ("feature-dependency", "error", "device_enqueue_capabilities-supported"),
    ("double-support", "error", "extensions-cl_khr_fp64"),
    ("double-support", "error", "native_vector_width_double=0"),
    ("double-support", "error", r#"profile="EMBEDDED_PROFILE""#),
    ("half-support", "error", "extensions-cl_khr_fp16"),
    ("sub-group-support", "error", "extensions+cl_khr_subgroups"),
    ("image-alignment", "error", "image_pitch_alignment=48"),
    ("image-alignment", "error", "extensions-cl_khr_image2d_from_buffer"),
    ("linear-image-handles", "error", r#"extensions+cl_khr_external_memory; extensions_with_version+cl_khr_external_memory; external_memory_import_handle_types_khr=[]; external_memory_import_assume_linear_images_handle_types_khr=["dma_buf"]"#),
    ("semaphore-handles", "error", "extensions+cl_khr_external_semaphore; semaphore_import_handle_types_khr=[]; semaphore_export_handle_types_khr=[]"),
    ("sync-device-count", "error", "extensions+cl_khr_command_buffer_multi_device; command_buffer_num_sync_devices_khr=1; command_buffer_sync_devices_khr=[]"),
    ("unknown-khr-extension", "warning", "extensions+cl_khr_fp65"),
    ("extension-dependency", "error", "extensions-cl_khr_command_buffer"),
    ("extension-dependency", "warning", r#"version="OpenCL 1.2 ""#),
    ("extension-dependency", "none", "extensions+cl_khr_gl_event; extensions+cl_APPLE_gl_sharing"),
    ("spirv-queries", "error", "spirv_capabilities-Float64"),
    ("spirv-queries", "error", "spirv_extended_instruction_sets=[]"),
    ("platform-extension", "error", "extensions-cl_khr_fp16"),
    ("platform-extension", "warning", "platform.extensions+cl_khr_priority_hints"),
    ("platform-extension", "none", "extensions-cl_khr_icd"),
    ("platform-handle-types", "error", r#"platform.extensions+cl_khr_semaphore; platform.semaphore_types_khr=["binary"]"#),
    ("platform-handle-types", "warning", r#"platform.extensions+cl_khr_semaphore; platform.semaphore_types_khr=[]; extensions+cl_khr_semaphore; semaphore_types_khr=["binary"]"#),
    ("command-buffer-remap", "error", r#"platform.extensions+cl_khr_command_buffer_multi_device; platform.command_buffer_capabilities_khr=["automatic_remap"]"#),
    ("svm-types", "error", r#"platform.extensions+cl_khr_unified_svm; extensions+cl_khr_unified_svm; platform.svm_type_capabilities_khr=[["host_read"]]; svm_type_capabilities_khr=[]"#),
    ("svm-types", "error", r#"platform.extensions+cl_khr_unified_svm; extensions+cl_khr_unified_svm; platform.svm_type_capabilities_khr=[["host_read"]]; svm_type_capabilities_khr=[["host_map"]]"#),
];

/// Each row is a rule's name after `minimum-`, its key, the least value that Khronos's conformance
/// suite accepts, and the least that the specification allows. A value between the two is a
/// warning.
const MINIMUMS: &[(&str, &str, u64, u64)] = &[
    ("compute-units", "max_compute_units", 1, 1),
    ("work-group-size", "max_work_group_size", 1, 1),
    ("dimensions", "max_work_item_dimensions", 3, 3),
    ("allocation", "max_mem_alloc_size", 128 << 20, 1 << 30),
    ("parameter-size", "max_parameter_size", 1024, 1024),
    ("buffer-alignment", "mem_base_addr_align", 1024, 1024),
    ("type-alignment", "min_data_type_align_size", 128, 128),
    ("constant-buffer", "max_constant_buffer_size", 65536, 65536),
    ("constant-args", "max_constant_args", 8, 8),
    ("local-memory", "local_mem_size", 32768, 32768),
    ("printf-buffer", "printf_buffer_size", 1 << 20, 1 << 20),
    ("read-images", "max_read_image_args", 128, 128),
    ("write-images", "max_write_image_args", 8, 64),
    ("image2d-width", "image2d_max_width", 8192, 16384),
    ("image2d-height", "image2d_max_height", 8192, 16384),
    ("image3d-width", "image3d_max_width", 2048, 2048),
    ("image3d-height", "image3d_max_height", 2048, 2048),
    ("image3d-depth", "image3d_max_depth", 2048, 2048),
    ("image-buffer", "image_max_buffer_size", 65536, 65536),
    ("image-array", "image_max_array_size", 2048, 2048),
    ("samplers", "max_samplers", 16, 16),
    ("read-write-images", "max_read_write_image_args", 64, 64),
    ("pipe-args", "max_pipe_args", 16, 16),
    ("pipe-reservations", "pipe_max_active_reservations", 1, 1),
    ("pipe-packet", "pipe_max_packet_size", 1024, 1024),
    ("device-queue-preferred-size", "queue_on_device_preferred_size", 16384, 16384),
    ("device-queue-size", "queue_on_device_max_size", 256 << 10, 256 << 10),
    ("device-queues", "max_on_device_queues", 1, 1),
    ("device-events", "max_on_device_events", 1024, 1024),
    ("global-variable", "max_global_variable_size", 65536, 65536),
];

fn all_cases() -> Vec<(String, &'static str, String)> {
    let mut cases: Vec<_> = CASES
        .iter()
        .map(|&(rule, severity, edits)| (rule.into(), severity, edits.into()))
        .collect();
    for &(rule, key, suite, specification) in MINIMUMS {
        let mut values = vec![("error", suite - 1), ("none", specification)];
        if suite < specification {
            values.extend([("warning", suite), ("warning", specification - 1)]);
        }
        for (severity, value) in values {
            cases.push((format!("minimum-{rule}"), severity, format!("{key}={value}")));
        }
    }
    cases
}

/// Makes one edit, in the notation of [`CASES`].
fn plant(platform: &mut Value, edit: &str) {
    let (object, edit) = match edit.strip_prefix("platform.") {
        Some(edit) => (platform, edit),
        None => (&mut platform["devices"][0], edit),
    };
    let (key, rest) = edit.split_at(edit.find(['=', '+', '-', '?']).unwrap());
    match rest.split_at(1) {
        ("=", json) => object[key] = serde_json::from_str(json).unwrap(),
        ("?", _) => drop(object.as_object_mut().unwrap().remove(key).unwrap()),
        ("+", name) => {
            let versioned = json!({"name": name, "version": "1.0.0"});
            let item = if key.ends_with("_with_version") { versioned } else { name.into() };
            object[key].as_array_mut().unwrap().push(item);
        }
        (_, name) => {
            let list = object[key].as_array_mut().unwrap();
            let position = list.iter().position(|item| item == name || item["name"] == name);
            list.remove(position.unwrap());
        }
    }
}

#[test]
fn each_rule_finds_its_planted_violations_and_accepts_its_near_misses() {
    let (machine, cases) = (Machine::bare(), all_cases());
    // One run checks them all, since each case is a platform of its own.
    let mut report = sound_report();
    let sound = report["platforms"][0].take();
    let platforms = cases.iter().enumerate().map(|(index, (_, _, edits))| {
        let mut platform = sound.clone();
        platform["index"] = index.into();
        platform["devices"][0]["id"] = format!("{index}:0").into();
        for edit in edits.split("; ") {
            plant(&mut platform, edit);
        }
        platform
    });
    report["platforms"] = platforms.collect();
    let file = machine.write("planted.json", report.to_string());
    let result = machine.run(&["lint", "--json", "--from", &file]).exits(1).json();

    for (index, (rule, severity, edits)) in cases.iter().enumerate() {
        let found: Vec<_> = (result["violations"].as_array().unwrap().iter())
            .filter(|violation| {
                violation["platform"] == index || violation["device"] == format!("{index}:0")
            })
            .filter(|violation| violation["rule"] == *rule)
            .collect();
        assert_eq!(found.is_empty(), *severity == "none", "{rule} after {edits}: {found:#?}");
        assert!(
            found.iter().all(|violation| violation["severity"] == *severity),
            "{edits}: {found:#?}"
        );
    }
    for rule in rules() {
        let is_planted = cases.iter().any(|case| rule["name"] == case.0 && case.1 != "none");
        // A saved report does not record the sizes of answers, so
        // `a_live_run_sees_sizes_and_crashes` tests `string-size` with a driver.
        assert!(is_planted || rule["name"] == "string-size", "{rule} has no case");
    }
}
