# What the graphs that build for this machine share: its compiler, libraries and object lists.

HOSTCC ?= cc
PKG_CONFIG ?= pkg-config

host-packages := glib-2.0 libdw libelf libtraceevent libzstd liblzma zlib jansson

ifneq ($(shell $(PKG_CONFIG) --exists $(host-packages) 2>/dev/null && echo found),found)
$(error mote-host needs $(PKG_CONFIG) and these libraries: $(host-packages). \
	On Debian, 'scripts/setup/packages host' installs them)
endif

# As system headers, so that our warnings do not apply to them.
host-cflags := $(base-cflags) -DMOTE_HOST -Wa,-I. \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(host-packages)))
# The chart library of the summary's page. Without it, only that page is refused.
DYGRAPHS ?= $(wildcard /usr/share/javascript/dygraphs/dygraph.min.js)
host-cflags += $(if $(DYGRAPHS),-DDYGRAPHS=\"$(DYGRAPHS)\")
host-libs := $(shell $(PKG_CONFIG) --libs $(host-packages)) -liberty -lm -pthread

ARCH := $(call arch-of,$(shell $(HOSTCC) -dumpmachine))
$(read-kbuilds)

# The host reads any device's recording, so it takes all of core/ whatever the configuration.
shared-objs := $(sort $(call listed,obj-y obj-,core/ os/) $(call listed,host-y host-,$(folders)))
host-objs := $(call listed,obj-y,host/)
