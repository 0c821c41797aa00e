// SPDX-License-Identifier: GPL-2.0-only
/*
 * The PCI functions that local HCAs hang from, as far as sysfs shows them: the
 * name, the vendor, the vital product data and the links of SR-IOV. On NVIDIA's HGX
 * B200, the adapter that manages NVLink has several functions, and only some are
 * marked in their VPD.
 */
#include <linux/module.h>
#include <linux/pci.h>

#include "softfab.h"

#define FUNCTIONS	8
#define MANAGEMENT_BUS	0x05
#define FIRST_BUS	0x18

#define VPD_NAME	0x82
#define VPD_READ_ONLY	0x90
#define VPD_END		0x78

static unsigned long management;
module_param(management, ulong, 0444);
MODULE_PARM_DESC(management, "Mask of local HCAs that are functions of an NVLink manager");

static struct device *functions[FUNCTIONS];

static ssize_t vendor_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "0x15b3\n");
}
static DEVICE_ATTR_RO(vendor);

static ssize_t vpd_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	bool marked = dev_get_drvdata(dev);
	const char *name = "ConnectX-7";
	const char *words = marked ? "MLX:MN=MLNX:SMDL=SW_MNG" : "MLX:MN=MLNX:MODL=CX7";
	int len = strlen(words);

	return sprintf(buf, "%c%c%c%s%c%c%cVA%c%s%c", VPD_NAME, (int)strlen(name), 0, name,
		       VPD_READ_ONLY, len + 3, 0, len, words, VPD_END);
}
static DEVICE_ATTR_ADMIN_RO(vpd);

static struct attribute *function_attrs[] = { &dev_attr_vendor.attr, &dev_attr_vpd.attr, NULL };
static const struct attribute_group function_group = { .attrs = function_attrs };

static void free_function(struct device *dev)
{
	kfree(to_pci_dev(dev));
}

/* It names its bus only once it is registered, so dev_is_pci() holds and no driver probes it. */
static struct device *add_function(const char *name, bool virtual)
{
	struct pci_dev *pdev = kzalloc(sizeof(*pdev), GFP_KERNEL);
	int ret;

	if (!pdev)
		return ERR_PTR(-ENOMEM);
	pdev->is_virtfn = virtual;
	pdev->dev.init_name = name;
	pdev->dev.release = free_function;
	ret = device_register(&pdev->dev);
	if (ret) {
		put_device(&pdev->dev);
		return ERR_PTR(ret);
	}
	pdev->dev.bus = &pci_bus_type;
	return &pdev->dev;
}

/* The links that the PCI core makes between the first HCA and its @index-th virtual function. */
static int link_virtual_function(struct device *dev, unsigned int index)
{
	char name[sizeof("virtfn0")];
	int ret = sysfs_create_link(&dev->kobj, &functions[0]->kobj, "physfn");

	sprintf(name, "virtfn%u", index % FUNCTIONS);
	return ret ?: sysfs_create_link(&functions[0]->kobj, &dev->kobj, name);
}

/* Without @management or virtual functions, no HCA has a parent. */
int sf_pci_init(void)
{
	struct sf_node **locals = sf_fabric.ib.nodes[SF_LOCAL];
	unsigned int i, managers = 0, virtuals = 0;
	char name[sizeof("0000:00:00.0")];
	bool wanted = management;
	struct device *dev;
	int ret = 0;

	for (i = 0; i < sf_fabric.ib.count[SF_LOCAL]; i++)
		wanted |= locals[i]->virtual;
	for (i = 0; wanted && i < sf_fabric.ib.count[SF_LOCAL] && !ret; i++) {
		if (test_bit(i, &management))
			sprintf(name, "0000:%02x:00.%u", MANAGEMENT_BUS, managers++ % FUNCTIONS);
		else if (locals[i]->virtual)
			sprintf(name, "0000:%02x:00.%u", FIRST_BUS, (virtuals + 1) % FUNCTIONS);
		else
			sprintf(name, "0000:%02x:00.0", FIRST_BUS + i % FUNCTIONS);
		dev = add_function(name, locals[i]->virtual);
		if (IS_ERR(dev))
			return PTR_ERR(dev);
		functions[i] = dev;
		dev_set_drvdata(dev, management && i == __ffs(management) ? dev : NULL);
		ret = sysfs_create_group(&dev->kobj, &function_group);
		if (!ret && locals[i]->virtual)
			ret = link_virtual_function(dev, virtuals++);
	}
	return ret;
}

void sf_pci_exit(void)
{
	int i;

	for (i = 0; i < FUNCTIONS && functions[i]; i++) {
		functions[i]->bus = NULL;
		device_unregister(functions[i]);
	}
}

struct device *sf_pci_function(const struct sf_node *node)
{
	int i;

	for (i = 0; i < FUNCTIONS && functions[i]; i++) {
		if (sf_fabric.ib.nodes[SF_LOCAL][i] == node)
			return functions[i];
	}
	return NULL;
}
