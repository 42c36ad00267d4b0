//! What Vulkan tells of an adapter, and wgpu does not pass on.

/// How many multiprocessors an NVIDIA card has.
#[cfg(any(windows, target_os = "linux"))]
#[expect(unsafe_code, reason = "the driver is asked directly")]
pub fn multiprocessors(adapter: &wgpu::Adapter) -> Option<usize> {
    use ash::vk;

    // SAFETY: nothing is destroyed or changed through this handle.
    let adapter = unsafe { adapter.as_hal::<wgpu::hal::api::Vulkan>() }?;
    let (instance, capabilities) = (adapter.shared_instance(), adapter.physical_device_capabilities());
    let version = instance.instance_api_version().min(capabilities.properties().api_version);
    if version < vk::API_VERSION_1_1 || !capabilities.supports_extension(ash::nv::shader_sm_builtins::NAME) {
        return None;
    }
    let mut builtins = vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut builtins);
    // SAFETY: the device is this instance's. Both have Vulkan 1.1, which has the call, and the device has the extension.
    unsafe {
        instance
            .raw_instance()
            .get_physical_device_properties2(adapter.raw_physical_device(), &mut properties)
    };
    Some(builtins.shader_sm_count as usize).filter(|&count| count > 0)
}

/// Unknown on other systems.
#[cfg(not(any(windows, target_os = "linux")))]
pub fn multiprocessors(_: &wgpu::Adapter) -> Option<usize> {
    None
}
