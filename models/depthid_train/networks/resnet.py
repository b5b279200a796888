"""ResNet-18 (He et al., CVPR 2016), with the tensor names of timm and torchvision, so that their weights load."""

from torch import Tensor, nn

from depthid_train.networks.colour_input import ColourInput

IMAGENET_MEAN = (123.675, 116.28, 103.53)
IMAGENET_DEVIATION = (58.395, 57.12, 57.375)


class _Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)
        self.downsample: nn.Module = nn.Identity()
        if stride > 1:
            self.downsample = nn.Sequential(nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs))

    def forward(self, features: Tensor) -> Tensor:
        residual: Tensor = self.bn2(self.conv2(self.bn1(self.conv1(features)).relu_()))
        shortcut: Tensor = self.downsample(features)
        return (residual + shortcut).relu_()


class ResNet18(nn.Module):
    """uint8 (N, C, H, W) to (N, 512)."""

    def __init__(self) -> None:
        super().__init__()
        self.input = ColourInput(IMAGENET_MEAN, IMAGENET_DEVIATION)
        self.conv1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False)
        self.bn1 = nn.BatchNorm2d(64)
        self.layer1 = nn.Sequential(_Block(64, 64), _Block(64, 64))
        self.layer2 = nn.Sequential(_Block(64, 128), _Block(128, 128))
        self.layer3 = nn.Sequential(_Block(128, 256), _Block(256, 256))
        self.layer4 = nn.Sequential(_Block(256, 512), _Block(512, 512))
        # As in the paper's CNN, the bottom three are the stages before the features widen. A tuple, because
        # registering the layers a second time would change their names.
        self.stages = (
            nn.Sequential(self.input, self.conv1, self.bn1, nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)),
            self.layer1[0],
            self.layer1[1],
            self.layer2,
            self.layer3,
            self.layer4[0],
            nn.Sequential(self.layer4[1], nn.AdaptiveAvgPool2d(1), nn.Flatten()),
        )

    def forward(self, images: Tensor) -> Tensor:
        for stage in self.stages:
            images = stage(images)
        return images
