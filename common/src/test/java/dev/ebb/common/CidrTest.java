package dev.ebb.common;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CidrTest {
    @ParameterizedTest
    @CsvSource({
        "10.244.0.0/17, 10.244.127.255, true",
        "10.244.0.0/17, 10.244.128.0, false",
        "10.0.0.1/32, ::ffff:10.0.0.1, true",
        "10.0.0.1, 10.0.0.2, false",
        "0.0.0.0/0, 203.0.113.9, true",
        "0.0.0.0/0, fd00::1, false",
        "fd00::/9, fd7f::1, true",
        "fd00::/9, fd80::1, false",
        "fd00::1/128, fd00::1, true"
    })
    void itHoldsTheAddressesWithItsPrefix(String range, String address, boolean inside) {
        assertThat(Cidr.parse(range).contains(Address.parse(address))).isEqualTo(inside);
    }
}
