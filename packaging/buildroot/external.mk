include $(BR2_EXTERNAL_MOTE_PATH)/package/mote/mote.mk
