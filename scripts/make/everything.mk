# Configures $(out) with every feature that needs no library, and with default sizes.

-include $(out)/include/config/auto.conf
$(out)/include/config/auto.conf: $(kconfig-files) scripts/configure
	$(Q)scripts/configure $(out) everything
