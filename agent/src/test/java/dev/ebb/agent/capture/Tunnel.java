package dev.ebb.agent.capture;

import dev.ebb.common.Address;

/** The encapsulations that a test can write. */
enum Tunnel {
    NONE,
    VXLAN,
    VXLAN_FLANNEL,
    GENEVE,
    GENEVE_BARE_IP,
    IN_IPV4,
    IN_IPV6,
    VXLAN_IN_GENEVE;

    byte[] wrap(byte[] packet) {
        int type = Ip.etherType(packet);
        int protocol = type == 0x0800 ? 4 : 41;
        Bytes header = new Bytes();
        return switch (this) {
            case NONE -> packet;
            case VXLAN, VXLAN_FLANNEL ->
                udp(
                        this == VXLAN ? 4789 : 8472,
                        header.u32(0x0800_0000).u32(0x100).add(Link.ethernet(packet)));
            case GENEVE -> udp(6081, header.u32(0x0200_6558).u32(0x100).zeros(8).add(Link.ethernet(packet)));
            case GENEVE_BARE_IP -> udp(6081, header.u32(type).u32(0x100).add(packet));
            case IN_IPV4 -> outer("192.0.2.", protocol, packet);
            case IN_IPV6 -> outer("2001:db8::", protocol, packet);
            case VXLAN_IN_GENEVE -> GENEVE.wrap(VXLAN.wrap(packet));
        };
    }

    private static byte[] udp(int port, Bytes payload) {
        return outer("192.0.2.", Ip.UDP, Ip.udp(51000, port, payload.done()));
    }

    private static byte[] outer(String prefix, int protocol, byte[] body) {
        return new Ip(Address.parse(prefix + 1), Address.parse(prefix + 2), 64, 0, protocol, body).bytes();
    }
}
