package dev.ebb.agent.capture;

/** The link layers that a test can write. */
enum Link {
    ETHERNET(1),
    VLAN(1),
    QINQ(1),
    COOKED_V1(113),
    COOKED_V2(276),
    RAW(101),
    LOOPBACK_DARWIN(0),
    LOOPBACK_OPENBSD(108);

    final int type;

    Link(int type) {
        this.type = type;
    }

    static byte[] ethernet(byte[] packet) {
        return ETHERNET.frame(new Tapped(0, 0, false, packet));
    }

    byte[] frame(Tapped tapped) {
        int etherType = Ip.etherType(tapped.packet());
        int direction = tapped.outgoing() ? 4 : 0;
        boolean v4 = etherType == 0x0800;
        Bytes header = switch (this) {
            case ETHERNET -> new Bytes().zeros(12).u16(etherType);
            case VLAN -> new Bytes().zeros(12).u32(0x8100_0007L).u16(etherType);
            case QINQ -> new Bytes().zeros(12).u64(0x88a8_0009_8100_0007L).u16(etherType);
            case COOKED_V1 -> new Bytes().u16(direction).u16(1).zeros(10).u16(etherType);
            case COOKED_V2 ->
                new Bytes()
                        .u16(etherType)
                        .u16(0)
                        .u32(tapped.device())
                        .u16(1)
                        .u8(direction)
                        .zeros(9);
            case RAW -> new Bytes();
            case LOOPBACK_DARWIN -> new Bytes(true).u32(v4 ? 2 : 30);
            case LOOPBACK_OPENBSD -> new Bytes().u32(v4 ? 2 : 24);
        };
        int padding = type == 1 ? Math.max(0, 46 - tapped.packet().length) : 0;
        return header.add(tapped.packet()).zeros(padding).done();
    }
}
