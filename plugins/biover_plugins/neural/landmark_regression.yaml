use: landmark_regression
