# SPDX-License-Identifier: MIT

include $(TOPDIR)/rules.mk

# The source is the tree that holds this feed.
MOTE_SOURCE:=$(realpath $(CURDIR)/../../..)
MOTE_PARTS:=Kconfig LICENSE Makefile arch board cmd core drivers host include os scripts

PKG_NAME:=mote
PKG_VERSION:=$(shell sed -n 's/^export MOTE_VERSION := //p' $(MOTE_SOURCE)/Makefile)
PKG_RELEASE:=1

PKG_LICENSE:=MIT
PKG_LICENSE_FILES:=LICENSE

PKG_FILE_DEPENDS:=$(addprefix $(MOTE_SOURCE)/,$(MOTE_PARTS))
PKG_CONFIG_DEPENDS:=CONFIG_MOTE_PROFILE_VITALS
PKG_BUILD_PARALLEL:=1
PKG_BUILD_FLAGS:=no-mips16

include $(INCLUDE_DIR)/package.mk

define Package/mote
  SECTION:=utils
  CATEGORY:=Utilities
  TITLE:=Flight recorder
  DEPENDS:=@(aarch64||arm||i386||mips||mipsel||riscv64||x86_64) +USE_GLIBC:libpthread
endef

define Package/mote/description
  Keeps vitals, the kernel log, crashes and profiles in a ring of fixed size,
  for mote-host to explain.
endef

define Package/mote/config
  config MOTE_PROFILE_VITALS
	bool "Leave out sampling and tracing"
	depends on PACKAGE_mote
	default y if !KERNEL_PERF_EVENTS
	help
	  They need KERNEL_PERF_EVENTS, and mote is much smaller without them.
endef

define Package/mote/conffiles
/etc/mote.conf
endef

MAKE_FLAGS+=O=$(PKG_BUILD_DIR)/build

define Build/Prepare
	$(CP) $(PKG_FILE_DEPENDS) $(PKG_BUILD_DIR)
endef

define Build/Configure
	$(call Build/Compile/Default,alldefconfig dynamic.config \
		$(if $(CONFIG_MOTE_PROFILE_VITALS),no-perf.config))
endef

define Build/InstallDev
	$(INSTALL_DIR) $(1)/usr/include
	$(INSTALL_DATA) $(PKG_BUILD_DIR)/include/mote_spans.h $(1)/usr/include
endef

define Package/mote/install
	$(INSTALL_DIR) $(1)/usr/bin $(1)/etc/init.d $(1)/srv
	$(INSTALL_BIN) $(PKG_BUILD_DIR)/build/mote.elf $(1)/usr/bin/mote
	$(INSTALL_BIN) ./files/mote.init $(1)/etc/init.d/mote
	$(INSTALL_CONF) ./files/mote.conf $(1)/etc/mote.conf
endef

$(eval $(call BuildPackage,mote))
