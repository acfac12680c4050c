/*
 * A library that `gaston run` preloads into its own QEMU, on the proxy link without KVM.
 *
 * QEMU's proxy device always sets up a KVM interrupt route, through the global `kvm_state`. Without
 * KVM that pointer is null, and QEMU 10 and 11 crash. Pointed at zeroes, it describes a KVM that
 * has no routes, and the set-up fails harmlessly. We never use that route.
 */

/* Weak, because the library also gets loaded into any script that starts QEMU. */
extern void *kvm_state __attribute__((weak));

static char no_kvm[1 << 20];

__attribute__((constructor)) static void give_kvm_a_state(void)
{
    if (&kvm_state && !kvm_state)
        kvm_state = no_kvm;
}
