# Keeps the variables of each program's last build, so that 'make install' installs that program.
#
# They are words for the shell, in two files: those of the command line, and those of the
# environment. Later words win, so each gives way to the same kind in the install's own call.

compilers-device := CC CROSS_COMPILE
compilers-host := HOSTCC
variables-device := $(compilers-device) STRIP CFLAGS CPPFLAGS LDFLAGS LDLIBS WERROR \
	$(sort $(filter CONFIG_%,$(.VARIABLES)))
variables-host := $(compilers-host) CROSS_COMPILE HOSTCFLAGS HOSTLDFLAGS WERROR SANITIZE DYGRAPHS \
	PKG_CONFIG PKG_CONFIG_PATH PKG_CONFIG_LIBDIR PKG_CONFIG_SYSROOT_DIR

quote = '$(subst ','\'',$1)'
# $(call given,ORIGIN,VARIABLES)
given = $(foreach v,$2,$(if $(filter $1,$(origin $v)),$(call quote,$v=$(value $v))))
# Where the tools were found, as sudo changes both.
places = $(call quote,PATH=$(PATH)) \
	$(call quote,MOTE_CACHE=$(or $(MOTE_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/mote))

saved = $(if $(wildcard $(O)/obj/$1.$2),$(file <$(O)/obj/$1.$2))
# Another compiler starts afresh, as the flags were for the old one.
has-new-compiler = $(strip $(foreach v,$(compilers-$1),$(if $(filter command,$(origin $v)), \
	$(if $(findstring $(call given,command,$v),$(call saved,$1,command) \
		$(call saved,$1,environment)),,$v))))
recall = $(if $(call has-new-compiler,$1),,$(call saved,$1,$2)) $(call given,$2,$(variables-$1))

save-variables = \
	printf %s $(call quote,$(call given,command,$(variables-$1))) >$(O)/obj/$1.command && \
	printf %s $(call quote,$(call given,environment,$(variables-$1)) $(places)) \
		>$(O)/obj/$1.environment
forget-variables = rm -f $(O)/obj/$1.command $(O)/obj/$1.environment
# $(call make-as-before,device|host,GOAL)
make-as-before = env $(call recall,$1,environment) $(MAKE) O=$(O) $2 $(call recall,$1,command)
