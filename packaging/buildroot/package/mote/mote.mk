################################################################################
#
# mote
#
################################################################################

# The source is the tree that holds this file, without what was built in it.
MOTE_SITE = $(abspath $(BR2_EXTERNAL_MOTE_PATH)/../..)
MOTE_SITE_METHOD = local
MOTE_PARTS = Kconfig LICENSE Makefile arch board cmd core drivers host include os scripts
MOTE_OVERRIDE_SRCDIR_RSYNC_EXCLUSIONS = $(addprefix --include=/,$(MOTE_PARTS)) --exclude='/*'
MOTE_LICENSE = MIT
MOTE_LICENSE_FILES = LICENSE
MOTE_INSTALL_STAGING = YES

MOTE_STORAGE = $(call qstrip,$(BR2_PACKAGE_MOTE_STORAGE))
MOTE_FRAGMENTS = \
	$(if $(BR2_STATIC_LIBS),,dynamic.config) \
	$(abspath $(call qstrip,$(BR2_PACKAGE_MOTE_CONFIG_FRAGMENT_FILES)))
MOTE_MAKE = $(TARGET_CONFIGURE_OPTS) $(MAKE) -C $(@D) O=$(@D)/build

define MOTE_CONFIGURE_CMDS
	$(MOTE_MAKE) alldefconfig $(MOTE_FRAGMENTS)
	$(@D)/scripts/config-for-storage '$(MOTE_STORAGE)' >$(@D)/build/mote.conf
endef

define MOTE_BUILD_CMDS
	$(MOTE_MAKE)
endef

define MOTE_INSTALL_STAGING_CMDS
	$(INSTALL) -D -m 0644 $(@D)/include/mote_spans.h $(STAGING_DIR)/usr/include/mote_spans.h
endef

define MOTE_INSTALL_TARGET_CMDS
	$(INSTALL) -D -m 0755 $(@D)/build/mote.elf $(TARGET_DIR)/usr/bin/mote
	$(INSTALL) -D -m 0644 $(@D)/build/mote.conf $(TARGET_DIR)/etc/mote.conf
	mkdir -p $(TARGET_DIR)$(MOTE_STORAGE)
endef

define MOTE_INSTALL_INIT_SYSV
	$(INSTALL) -D -m 0755 $(@D)/board/common/mote.init $(TARGET_DIR)/etc/init.d/S15mote
endef

define MOTE_INSTALL_INIT_SYSTEMD
	$(INSTALL) -D -m 0644 $(@D)/board/common/mote.service \
		$(TARGET_DIR)/usr/lib/systemd/system/mote.service
endef

define MOTE_LINUX_CONFIG_FIXUPS
	$(call KCONFIG_ENABLE_OPT,CONFIG_NET)
	$(call KCONFIG_ENABLE_OPT,CONFIG_UNIX)
endef

$(eval $(generic-package))
